{# Goes after `with name as`, for a CTE that is cheaper to scan twice than to hold in memory. #}
{% macro streamed() %}{{ return('' if target.type == 'bigquery' else 'not materialized') }}{% endmacro %}

{# Creates a table from a query, or replaces it, in one atomic step. #}
{% macro replace_table(relation, sql) %}{{ return(adapter.dispatch('replace_table', 'latehits')(relation, sql)) }}{% endmacro %}
{% macro duckdb__replace_table(relation, sql) %}
  drop table if exists {{ relation }};
  {% if latehits.has_constraints() %}{{ create_table_as(false, relation, sql) }}{% else %}create table {{ relation }} as ({{ sql }}
  );{% endif %}
{% endmacro %}
{% macro bigquery__replace_table(relation, sql) %}
  {#- BigQuery refuses to replace a table with one that is clustered differently. -#}
  {% set stored = load_cached_relation(relation) %}
  {% set partitioning = adapter.parse_partition_by(config.get('partition_by')) %}
  {% if stored and not (stored.is_table and adapter.is_replaceable(stored, partitioning, config.get('cluster_by'))) %}
    {% do adapter.drop_relation(stored) %}
  {% endif %}
  {% if latehits.has_constraints() %}{{ return(create_table_as(false, relation, sql)) }}{% endif %}
  {{ config.get('sql_header') or '' }}
  create or replace table {{ relation }}
  {{ partition_by(partitioning) }}
  {{ cluster_by(config.get('cluster_by')) }}
  {{ bigquery_table_options(config, model, false) }}
  as ({{ sql }}
  );
{% endmacro %}

{# Only dbt's own statement declares them, and it needs a contract in the engine's own types. #}
{% macro has_constraints() %}
  {{ return(model.constraints or model.columns.values() | selectattr('constraints') | list) }}
{% endmacro %}

{# Replaces the rows that match `predicate` with a query's, in one atomic step. #}
{% macro replace_rows(relation, sql, columns, predicate) %}
  {{ return(adapter.dispatch('replace_rows', 'latehits')(relation, sql, columns, predicate)) }}
{% endmacro %}
{% macro duckdb__replace_rows(relation, sql, columns, predicate) %}
  {#- A query that reads the table must see it as it was. -#}
  {% set reads_itself = relation | string in sql %}
  {% if reads_itself %}create or replace temporary table new_rows as ({{ sql }});{% endif %}
  delete from {{ relation }} where {{ predicate }};
  insert into {{ relation }} by name ({{ 'from new_rows' if reads_itself else sql }});
{% endmacro %}
{% macro bigquery__replace_rows(relation, sql, columns, predicate) %}
  {#- The MERGE of dbt's static insert_overwrite. -#}
  {{ get_insert_overwrite_merge_sql(relation, '(' ~ sql ~ ')', columns, [predicate], include_sql_header=true) }}
{% endmacro %}

{# A query's top-level columns, each with `name` and `data_type`, at no cost. #}
{% macro query_columns(sql) %}
  {{ return(adapter.dispatch('query_columns', 'latehits')(get_empty_subquery_sql(sql))) }}
{% endmacro %}
{% macro duckdb__query_columns(sql) %}
  {% set columns = [] %}
  {% for row in run_query('describe ' ~ sql) %}
    {% do columns.append(api.Column(row[0], row[1])) %}
  {% endfor %}
  {{ return(columns) }}
{% endmacro %}
{% macro bigquery__query_columns(sql) %}{{ return(adapter.get_columns_in_select_sql(sql)) }}{% endmacro %}

{% macro table_columns(relation) %}{{ return(adapter.dispatch('table_columns', 'latehits')(relation)) }}{% endmacro %}
{% macro duckdb__table_columns(relation) %}{{ return(latehits.query_columns('select * from ' ~ relation)) }}{% endmacro %}
{% macro bigquery__table_columns(relation) %}{{ return(adapter.get_columns_in_relation(relation)) }}{% endmacro %}

{% macro add_columns(relation, columns) %}{{ return(adapter.dispatch('add_columns', 'latehits')(relation, columns)) }}{% endmacro %}
{% macro duckdb__add_columns(relation, columns) %}
  {% for column in columns %}
    {% do run_query('alter table ' ~ relation ~ ' add column ' ~ adapter.quote(column.name) ~ ' ' ~ column.dtype) %}
  {% endfor %}
{% endmacro %}
{% macro bigquery__add_columns(relation, columns) %}{% do adapter.alter_table_add_columns(relation, columns) %}{% endmacro %}
