{# Replaces a model's written dates in one atomic step: dbt's static insert_overwrite on BigQuery,
   one transaction on DuckDB. dbt's own incremental materialization fixes the dates at parse time,
   and with a contract it scans the result a second time; this one does neither. #}
{% materialization replace_window, default %}
  {% set relation = this.incorporate(type='table') %}
  {% set window = window_of(model.unique_id) %}
  {% if not window.date_column and not config.meta_get('all_history') %}
    {% do exceptions.raise_compiler_error(
      "Say which dates this model holds: start it with {% set window = date_window('its_date_column') %}."
    ) %}
  {% endif %}

  {{ run_hooks(pre_hooks) }}
  {% do complete_contract() %}
  {% if not window.date_column %}
    {% set statement_sql = replace_table(relation, sql) %}
  {% else %}
    {% set in_window = window.date_column ~ ' ' ~ window.writes %}
    {% set rows = 'select * from (\n' ~ sql ~ '\n) as model_rows where ' ~ in_window %}
    {% if load_cached_relation(this) is none %}
      {% set statement_sql = replace_table(relation, rows) %}
    {% else %}
      {% set columns = prepare_table(relation, rows) %}
      {% set statement_sql = replace_rows(relation, rows, columns, in_window ~ except_kept_rows(sql)) %}
    {% endif %}
  {% endif %}

  {% call statement('main') %}{{ statement_sql }}{% endcall %}
  {{ run_hooks(post_hooks) }}
  {% do apply_grants(relation, config.get('grants'), should_revoke=true) %}
  {% do persist_docs(relation, model) %}
  {% do adapter.commit() %}
  {{ return({'relations': [relation]}) }}
{% endmaterialization %}

{# Lets a model spare some rows of its window. The predicate travels in the model's own SQL, so
   that what is read and what is replaced come from one look at the source. #}
{% macro keep_rows(predicate) -%}
  {{ '-- keep rows where: ' ~ predicate if predicate }}
{%- endmacro %}

{% macro except_kept_rows(sql) %}
  {% set kept = modules.re.search('(?m)^-- keep rows where: (.+)$', sql) %}
  {{ return(' and not (' ~ kept[1] ~ ')' if kept else '') }}
{% endmacro %}
