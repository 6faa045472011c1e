{# A run is given inserted days, but records are stored by the date they were created, which can be any.
   This table says which created dates each inserted day has touched. It is written before the merge and
   never pruned, so the date that a record moved away from is known to any later run of any model. #}
{% macro touched_dates_table() %}
  {% set records = graph.nodes['model.latehits.stg_telemetry__records'] %}
  {{ return(api.Relation.create(records.database, records.schema, 'ops_telemetry__touched_dates')) }}
{% endmacro %}

{% macro create_touched_dates() %}
  {% do run_query(
    'create table if not exists ' ~ touched_dates_table() ~ ' (inserted_date date, created_date date) '
    ~ partition_clause('inserted_date')
  ) %}
{% endmacro %}

{# A query of what is noted for the run's days. #}
{% macro noted_pairs() -%}
  select inserted_date, created_date from {{ touched_dates_table() }}
  where inserted_date {{ between_dates(run_date('start_date'), run_date('end_date')) }}
{%- endmacro %}

{# Adds the pairs of `inserted_date` and `created_date` that a query returns. #}
{% macro note_touched_dates(query) %}
  {% do run_query(
    'insert into ' ~ touched_dates_table() ~ ' (inserted_date, created_date)'
    ~ ' select inserted_date, created_date from (' ~ query ~ ') as touched except distinct ' ~ noted_pairs()
  ) %}
{% endmacro %}

{% macro noted_dates() %}
  {% if not (is_building() or flags.WHICH == 'test') %}{{ return([]) }}{% endif %}
  {{ return(query_dates('select distinct created_date from (' ~ noted_pairs() ~ ') as noted')) }}
{% endmacro %}

{# The run's own days, and every created date that they have touched. #}
{% macro touched_dates() %}
  {% set start, end = run_date('start_date'), run_date('end_date') %}
  {{ return(widen([start], 0, (end - start).days) + noted_dates()) }}
{% endmacro %}

{# False for `dbt compile` and `dbt docs`, which must write nothing and may meet an empty warehouse. #}
{% macro is_building() %}{{ return(execute and flags.WHICH in ('build', 'run')) }}{% endmacro %}

{# Whether a model is stg_telemetry__records or is built from it. #}
{% macro follows_corrections(unique_id) %}
  {% set node = graph.nodes[unique_id] %}
  {% for parent in node.depends_on.nodes | unique if parent.startswith('model.') and follows_corrections(parent) %}
    {{ return(true) }}
  {% endfor %}
  {{ return(node.name == 'stg_telemetry__records') }}
{% endmacro %}

{# The `writes` and `reads` of such a model: lists of dates, so that one old correction costs one partition. #}
{% macro corrected_window(own_reach, total_reach) %}
  {% set writes = widen(touched_dates(), total_reach.earlier, total_reach.later) %}
  {{ return({'writes': in_dates(writes), 'reads': in_dates(widen(writes, own_reach.later, own_reach.earlier))}) }}
{% endmacro %}
