{# What the plan would say of a model, worked out from start_date and end_date alone. #}
{% macro unplanned(node) %}
  {% set own = node.config.meta.get('window', {}) %}
  {% set shape = latehits.shape_of(node) %}
  {% if shape != 'dated' %}{{ return({'shape': shape, 'writes': none, 'reads': none}) }}{% endif %}
  {% set reach = latehits.total_reach(node.unique_id) %}
  {# An ephemeral model is in no plan, and serves every model that is. #}
  {% set writes = latehits.latehits_plan().get('span') or latehits.widen(latehits.listed_ranges(node) or latehits.requested_ranges(node), reach.earlier, reach.later) %}
  {{ return({'shape': shape, 'writes': writes, 'reads': latehits.widen(writes, own.get('later', 0), own.get('earlier', 0))}) }}
{% endmacro %}

{# The dates in the vars, whose names have a prefix in a host: its own `start_date` means something else.
   Without them, the four days up to yesterday, or all history for a model that has no table yet. #}
{% macro requested_ranges(node=none) %}
  {% set prefix = 'latehits_' if latehits.is_in_a_host() else '' %}
  {% set given = [var(prefix ~ 'start_date', '') | string, var(prefix ~ 'end_date', '') | string] %}
  {% if not given | join %}
    {% set yesterday = latehits.add_days(run_started_at.date(), -1) %}
    {% set is_new = node and latehits.had_no_table(node) %}
    {{ return([[latehits.as_date('2000-01-01') if is_new else latehits.add_days(yesterday, -3), yesterday]]) }}
  {% endif %}
  {% set dates = [] %}
  {% for value in given %}
    {% if not modules.re.fullmatch('[0-9]{4}-[0-9]{2}-[0-9]{2}|[0-9]{8}', value) %}
      {% do exceptions.raise_compiler_error(
        prefix ~ loop.cycle('start_date', 'end_date') ~ " is missing or not a date. Pass --vars '{"
        ~ prefix ~ 'start_date: 2024-01-01, ' ~ prefix ~ "end_date: 2024-01-31}'."
      ) %}
    {% endif %}
    {% do dates.append(modules.datetime.date.fromisoformat(value)) %}
  {% endfor %}
  {% if dates[0] > dates[1] %}{% do exceptions.raise_compiler_error('start_date is after end_date. Swap them.') %}{% endif %}
  {{ return([dates]) }}
{% endmacro %}

{# The first answer stays in dbt's graph for the rest of the command, so that a model's hooks and tests have its dates. #}
{% macro had_no_table(node) %}
  {% set known = graph.nodes[node.unique_id] %}
  {% if 'had_no_table' not in known %}{% do known.update(had_no_table=not latehits.published_table(node.name)) %}{% endif %}
  {{ return(known.had_no_table) }}
{% endmacro %}

{% macro shape_of(node) %}
  {% set may_be_view = node.config.meta.get('may_be_view') %}
  {% set stored = latehits.published_table(node.name) if may_be_view %}
  {% if node.config.materialized == 'view' or (may_be_view and not (stored and stored.is_table)) %}
    {{ return('view') }}
  {% endif %}
  {{ return('whole' if latehits.lineage(node) | select('in', latehits.whole_models()) | list else 'dated') }}
{% endmacro %}

{% macro whole_models() %}
  {% set whole = [] %}
  {% for unique_id, node in graph.nodes.items() if node.resource_type == 'model' %}
    {% if node.config.meta.get('all_history') or node.config.materialized == 'table' %}{% do whole.append(unique_id) %}{% endif %}
  {% endfor %}
  {{ return(whole) }}
{% endmacro %}

{# The ids of a model and of all the models that it is built from. #}
{% macro lineage(node) %}
  {% set found = [node.unique_id] %}
  {% for unique_id in found %}
    {% for parent in graph.nodes[unique_id].depends_on.nodes if parent.startswith('model.') and parent not in found %}
      {% do found.append(parent) %}
    {% endfor %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}

{# Reach adds up along the lineage: the widest of a parent's, with the model's own for that parent on top. #}
{% macro total_reach(unique_id) %}
  {% set node = graph.nodes[unique_id] %}
  {% set own = node.config.meta.get('window', {}) %}
  {% set total = {'earlier': 0, 'later': 0} %}
  {% for parent in node.depends_on.get('nodes', []) | unique | select('in', graph.nodes) | list or [none] %}
    {% set below = latehits.total_reach(parent) if parent else {} %}
    {% set added = dict(own, **own.get('for_parents', {}).get(graph.nodes[parent].name if parent else '', {})) %}
    {% for side in ['earlier', 'later'] %}
      {% do total.update({side: [total[side], below.get(side, 0) + added.get(side, 0)] | max}) %}
    {% endfor %}
  {% endfor %}
  {{ return(total) }}
{% endmacro %}

{# From a model whose dates another lists, and on down: the dates listed for the requested days. #}
{% macro listed_ranges(node) %}
  {% for unique_id in latehits.lineage(node) %}
    {% set meta = graph.nodes[unique_id].config.meta %}
    {% set lister = latehits.published_table(meta.dates_listed_by) if meta.get('dates_listed_by') %}
    {% if lister %}
      {% set listing = graph.nodes.values() | selectattr('name', 'eq', meta.dates_listed_by) | first %}
      {{ return(latehits.query_ranges(
        'select distinct ' ~ meta.window.date_column ~ ' from ' ~ lister
        ~ ' where ' ~ listing.config.meta.window.date_column ~ ' ' ~ latehits.in_ranges(latehits.requested_ranges(node))
      )) }}
    {% endif %}
  {% endfor %}
  {{ return([]) }}
{% endmacro %}
