{% macro has_telemetry() %}{{ return('telemetry' in var('latehits', {})) }}{% endmacro %}

{# The telemetry block of latehits.yml. The defaults are for plain `dbt build`: latehits passes every key. #}
{% macro telemetry_settings() %}
  {% set given = (latehits.setting('telemetry') if latehits.has_telemetry() else none) or {} %}
  {% set defaults = var('latehits_telemetry_defaults') %}
  {{ return(dict(dict(defaults, **given), columns=dict(defaults.columns, **given.get('columns', {})))) }}
{% endmacro %}

{# Not read through setting(): moving the source makes no loaded day stale. #}
{% macro telemetry_location() %}
  {% set location = var('latehits', {}).get('telemetry_source') %}
  {% if not location %}
    {% do exceptions.raise_compiler_error(
      'Say where the telemetry is: set telemetry_source in the var latehits to {folder: ...} or {project: ..., dataset: ..., table: ...}.'
    ) %}
  {% endif %}
  {{ return(location) }}
{% endmacro %}
