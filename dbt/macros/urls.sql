{% macro url_host(url) -%}
  lower({{ regex_extract(url, '^[a-zA-Z][a-zA-Z0-9+.-]*://(?:[^/?#@]*@)?([^/?#:]*)') }})
{%- endmacro %}

{% macro url_path(url) -%}
  if({{ url }} is null, null, coalesce({{ regex_extract(url, '^(?:[a-zA-Z][a-zA-Z0-9+.-]*://[^/?#]*)?([^?#]*)') }}, '/'))
{%- endmacro %}

{% macro url_query(url) -%}
  if(strpos({{ url }}, '?') > 0, {{ regex_extract(url, '^[^?#]*\\?([^#]*)') }}, null)
{%- endmacro %}

{# The first value of a parameter in a query string, decoded. #}
{% macro query_param(query, name) -%}
  {{ url_decode(regex_extract(query, '(?i)(?:^|&)' ~ any_word([name]) ~ '=([^&]*)')) }}
{%- endmacro %}

{% macro strip_query_params(url, names) -%}
  {%- if not names %}{{ return(url) }}{% endif -%}
  {#- Each pair gets an ampersand of its own on both sides, so that neighbours can both match. -#}
  {%- set pairs = "'&' || replace(" ~ url_query(url) ~ ", '&', '&&') || '&'" -%}
  {%- set kept = regex_replace(pairs, '(?i)&' ~ any_word(names) ~ '(?:=[^&]*)?&', '') -%}
  if(
    strpos({{ url }}, '?') > 0,
    coalesce({{ regex_extract(url, '^([^?#]*)') }}, '')
      || coalesce('?' || nullif(trim(replace({{ kept }}, '&&', '&'), '&'), ''), '')
      || coalesce({{ regex_extract(url, '(#.*)$') }}, ''),
    {{ url }}
  )
{%- endmacro %}
