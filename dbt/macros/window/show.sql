{# `dbt show` gives the dates that were asked for, though a model's query reads wider ones. #}
{% macro get_show_sql(compiled_code, sql_header, limit) %}
  {% set date_column = model.config.get('meta', {}).get('window', {}).get('date_column') %}
  {% if date_column %}
    {% set dates = latehits.in_ranges(latehits.requested_ranges()) %}
    {% set compiled_code = 'select * from (\n' ~ compiled_code ~ '\n) as model_rows where ' ~ date_column ~ ' ' ~ dates %}
  {% endif %}
  {{ return(dbt.get_show_sql(compiled_code, sql_header, limit)) }}
{% endmacro %}
