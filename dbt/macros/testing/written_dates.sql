{# The window of the model behind a ref(), for a data test. #}
{% macro tested_window(relation) %}
  {% for node in (graph.nodes.values() if execute else []) %}
    {% if node.resource_type == 'model' and node.alias == relation.identifier %}
      {{ return(window_of(node.unique_id)) }}
    {% endif %}
  {% endfor %}
  {{ return({}) }}
{% endmacro %}

{# A model's rows on the dates that this run wrote. #}
{% macro written_rows(relation) -%}
  {%- set window = tested_window(relation) -%}
  (select * from {{ relation }}{% if window.date_column %} where {{ window.date_column }} {{ window.writes }}{% endif %})
{%- endmacro %}

{# Overrides dbt's own, so that every generic test, yours too, reads only the written dates. #}
{% macro get_where_subquery(relation) -%}
  {%- set where = config.get('where') -%}
  (select * from {{ written_rows(relation) }} as written{% if where %} where {{ where }}{% endif %})
{%- endmacro %}
