{# The columns that latehits.yml adds, for some of the scopes event, session, user, item and url. #}
{% macro custom_columns(scopes) %}
  {{ return(latehits.setting('custom_columns') | selectattr('scope', 'in', scopes) | list) }}
{% endmacro %}

{# Passes them on, at the end of a select list. #}
{% macro select_custom_columns(scopes, table=none) -%}
  {%- for custom in custom_columns(scopes) %}
    , {{ table ~ '.' if table }}{{ adapter.quote(custom.column) }}
  {%- endfor %}
{%- endmacro %}

{# Reads them in staging, over `event_params`, `user_properties` and `raw_query`, at the end of a select list. #}
{% macro extract_custom_columns() -%}
  {%- for custom in custom_columns(['event', 'session', 'user', 'url']) %},
    {% if custom.scope == 'url' -%}
      {{ parse_as(query_param('raw_query', custom.name), custom.type) }}
    {%- else -%}
      {{ get_param(custom.name, custom.type, 'user_properties' if custom.scope == 'user' else 'event_params') }}
    {%- endif %} as {{ adapter.quote(custom.column) }}
  {%- endfor %}
{%- endmacro %}
