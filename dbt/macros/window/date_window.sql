{# Declares the column that a model is partitioned by, and its reach: a changed day x in a parent
   can alter this model's rows from `earlier` days before x to `later` days after it.

     {% set window = date_window('session_date', later=30) %}
     select ... from {{ ref('int_ga4__sessions') }} where session_date {{ window.reads }}

   `window.writes` is the dates that the model replaces, `window.reads` the wider dates that it
   needs to get them right. Both are constants. Rows outside `writes` are dropped for you.
   `for_parents` shortens the reach of some: {'int_ga4__identity': {'later': 0}}. #}
{% macro date_window(date_column, earlier=0, later=0, for_parents={}) %}
  {% set reach = {'date_column': date_column, 'earlier': earlier, 'later': later, 'for_parents': for_parents} %}
  {% do config(meta={'window': reach}) %}
  {% if target.type == 'bigquery' %}{% do config(partition_by={'field': date_column, 'data_type': 'date'}) %}{% endif %}
  {{ return(latehits.window_of(model.unique_id)) }}
{% endmacro %}

{# In place of `window.reads`, for a model that files a month under its first day: the dates of those that it writes. #}
{% macro in_written_months(window) %}
  {% if window.get('ranges') is none %}{{ return(window.reads) }}{% endif %}
  {% set months = [] %}
  {% for first, last in window.ranges %}
    {% set start, end = latehits.next_month(latehits.add_days(latehits.as_date(first), -1)), latehits.next_month(last) %}
    {% if start < end %}{% do months.append([start, latehits.add_days(end, -1)]) %}{% endif %}
  {% endfor %}
  {{ return(latehits.in_ranges(months)) }}
{% endmacro %}

{# Declares a model that any day can alter anywhere, so that it is rebuilt whole on each run, or may be a view. #}
{% macro all_history(reason) %}
  {% do config(meta={'all_history': reason}) %}
  {{ return(latehits.reads_all_history(reason)) }}
{% endmacro %}

{# Goes in any statement that reads a partitioned table with no date filter, to say why. #}
{% macro reads_all_history(reason) -%}
  /* Reads all history. {{ reason | replace('*/', '') | replace('/*', '') }} */
{%- endmacro %}

{# The window of any model. Dates are worked out only while running, so one parse serves all ranges. #}
{% macro window_of(unique_id) %}
  {% if not execute %}{{ return({'reads': 'is null', 'writes': 'is null'}) }}{% endif %}
  {#- A unit test judges all the rows that it is given. -#}
  {% if model.resource_type == 'unit_test' %}{{ return(dict(latehits.window_on(none), reads=latehits.in_ranges(none))) }}{% endif %}
  {% set node = graph.nodes[unique_id] %}
  {% set entry = latehits.planned(node.name) or latehits.unplanned(node) %}
  {% set window = latehits.window_on(entry.writes) %}
  {% do window.update({
    'date_column': node.config.meta.get('window', {}).get('date_column'),
    'shape': entry.shape,
    'reads': latehits.in_ranges(entry.reads),
  }) %}
  {{ return(window) }}
{% endmacro %}
