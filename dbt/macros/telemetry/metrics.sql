{# The columns that telemetry.metrics adds to both marts: `metric`, `statistic`, `name` and `type`. #}
{% macro metric_columns(statistics) %}
  {% set columns = [] %}
  {% for metric in telemetry_settings().metrics %}
    {% for statistic in statistics if statistic == 'last' or metric.type in ('int', 'float') %}
      {% do columns.append({
        'metric': metric.name,
        'statistic': statistic,
        'name': statistic ~ '_' ~ metric.name,
        'type': 'float' if statistic == 'avg' else metric.type,
      }) %}
    {% endfor %}
  {% endfor %}
  {{ return(columns) }}
{% endmacro %}

{# A pre-hook that adds them to the model's contract. #}
{% macro declare_metrics(statistics) %}
  {% for column in (metric_columns(statistics) if execute else []) %}
    {% do model.columns.update({column.name: {
      'name': column.name, 'data_type': column.type, 'constraints': [], 'description': 'From telemetry.metrics in latehits.yml.'
    }}) %}
  {% endfor %}
{% endmacro %}

{# An aggregate of `value`. Nulls do not count. #}
{% macro statistic_of(statistic, value, order_by) -%}
  {%- if statistic == 'last' -%} {{ last_of(value, order_by) }}
  {%- elif statistic == 'avg' -%} {{ sum_exact(value) }} / nullif(count({{ to_decimal(value) }}), 0)
  {%- else -%} {{ statistic }}({{ value }})
  {%- endif -%}
{%- endmacro %}
