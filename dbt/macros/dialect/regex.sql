{# Both engines use RE2. Patterns are plain text here, not SQL. #}

{% macro regex_contains(expression, pattern) -%}
  {{ 'regexp_contains' if target.type == 'bigquery' else 'regexp_matches' }}({{ expression }}, {{ text(pattern) }})
{%- endmacro %}

{# The pattern's one group, or null when it is empty or nothing matches. #}
{% macro regex_extract(expression, pattern) -%}
  nullif(regexp_extract({{ expression }}, {{ latehits.text(pattern) }}{{ ', 1' if target.type != 'bigquery' }}), '')
{%- endmacro %}

{% macro regex_replace(expression, pattern, replacement) -%}
  regexp_replace({{ expression }}, {{ text(pattern) }}, {{ text(replacement) }}{{ ", 'g'" if target.type != 'bigquery' }})
{%- endmacro %}
