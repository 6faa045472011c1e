{# dbt's own selects every column when it stores failures, and BigQuery bills for each. #}
{% test not_null(model, column_name) %}
  select {{ column_name }} from {{ model }} where {{ column_name }} is null
{% endtest %}
