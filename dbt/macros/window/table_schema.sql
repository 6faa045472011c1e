{# Puts a model's contract into the engine's types, and adds the columns from latehits.yml to it. #}
{% macro complete_contract() %}
  {% for custom in custom_columns(config.meta_get('custom_columns', [])) %}
    {% do model.columns.update({custom.column: {
      'name': custom.column, 'data_type': custom.type, 'quote': true, 'constraints': [],
      'description': 'From latehits.yml.'
    }}) %}
  {% endfor %}
  {% for column in model.columns.values() if column.get('data_type') %}
    {% do column.update({'data_type': sql_type(column.data_type)}) %}
  {% endfor %}
{% endmacro %}

{# Checks the contract, adds new columns to the table and returns the query's columns.
   A column that the query no longer has stays, so nothing loaded is lost. #}
{% macro prepare_table(relation, sql) %}
  {% if config.get('contract').enforced %}{% do get_assert_columns_equivalent(sql) %}{% endif %}
  {% set wanted = query_columns(sql) %}
  {% set stored = {} %}
  {% for column in table_columns(relation) %}
    {% do stored.update({column.name: column.dtype}) %}
  {% endfor %}

  {% for column in wanted if stored.get(column.name, column.dtype) != column.dtype %}
    {% do exceptions.raise_compiler_error(
      column.name ~ ' is stored as ' ~ stored[column.name] ~ ' in ' ~ relation ~ ' but is now ' ~ column.dtype
      ~ '. Give the column a new name, or drop it from the table, and reprocess.'
    ) %}
  {% endfor %}
  {% set missing = wanted | rejectattr('name', 'in', stored) | list %}
  {% if missing %}{% do add_columns(relation, missing) %}{% endif %}
  {{ return(wanted) }}
{% endmacro %}
