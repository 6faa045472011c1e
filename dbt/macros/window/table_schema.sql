{# Holds a query to its model's columns and types. They are declared in BigQuery's types, and the
   settings can add to them, which dbt's own check allows for neither. #}
{% macro check_contract(columns) %}
  {% set declared = [] %}
  {#- One without a type is a user's description of a column that the settings add. -#}
  {% for column in model.columns.values() if column.data_type %}
    {% do declared.append((column.name, column.data_type)) %}
  {% endfor %}
  {% set scopes = config.meta_get('custom_columns') %}
  {% for custom in (latehits.custom_columns(scopes) if scopes else []) %}
    {% do declared.append((custom.column, custom.type)) %}
  {% endfor %}
  {% for column in (latehits.metric_columns(config.meta_get('metrics')) if config.meta_get('metrics') else []) %}
    {% do declared.append((column.name, column.type)) %}
  {% endfor %}

  {% set nulls %}
    select {% for name, type in declared if '.' not in name -%}
      cast(null as {{ latehits.sql_type(type) }}) as {{ adapter.quote(name) }}{{ ', ' if not loop.last }}
    {%- endfor %}
  {% endset %}
  {% set wanted, found = latehits.typed_names(latehits.query_columns(nulls)), latehits.typed_names(columns) %}
  {% if wanted | sort != found | sort %}
    {% do exceptions.raise_compiler_error(
      'This model breaks its contract. Declared only: ' ~ wanted | reject('in', found) | join(', ')
      ~ '. In its query only: ' ~ found | reject('in', wanted) | join(', ') ~ '. Make the two agree.'
    ) %}
  {% endif %}
{% endmacro %}

{% macro typed_names(columns) %}
  {% set names = [] %}
  {% for column in columns %}{% do names.append(column.name | lower ~ ' ' ~ column.data_type) %}{% endfor %}
  {{ return(names) }}
{% endmacro %}

{# The columns that a table lacks. One that the query no longer has stays, so nothing loaded is lost. #}
{% macro columns_to_add(relation, columns) %}
  {% set stored = {} %}
  {% for column in latehits.table_columns(relation) %}
    {% do stored.update({column.name: column.dtype}) %}
  {% endfor %}
  {% for column in columns if stored.get(column.name, column.dtype) != column.dtype %}
    {% do exceptions.raise_compiler_error(
      column.name ~ ' is stored as ' ~ stored[column.name] ~ ' in ' ~ relation ~ ' but is now ' ~ column.dtype
      ~ '. Give the column a new name, or drop it from the table, and reprocess.'
    ) %}
  {% endfor %}
  {{ return(columns | rejectattr('name', 'in', stored) | list) }}
{% endmacro %}
