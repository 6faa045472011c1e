{# The columns that telemetry.metrics adds to both marts: `metric`, `statistic`, `name` and `type`. #}
{% macro metric_columns(statistics) %}
  {% set columns = [] %}
  {% for metric in latehits.telemetry_settings().metrics %}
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
