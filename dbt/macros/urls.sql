{# RE2 is several times quicker with a pattern that leaves it no choice, so optional parts are taken apart. #}
{% macro url_host(url) -%}
  lower(if(
    strpos({{ url }}, '@') > 0,
    {{ regex_extract(url, '^[a-zA-Z][a-zA-Z0-9+.-]*://(?:[^/?#@]*@)?([^/?#:]*)') }},
    {{ regex_extract(url, '^[a-zA-Z][a-zA-Z0-9+.-]*://([^/?#:]*)') }}
  ))
{%- endmacro %}

{# With routes_in_fragment it keeps the route of a single-page app, `#/cart` or `#!/cart`, but no anchor such as `#top`. #}
{% macro page_path(url) -%}
  {%- set after_host = regex_replace(url, '^[a-zA-Z][a-zA-Z0-9+.-]*://[^/?#]*', '') -%}
  if({{ url }} is null, null, coalesce({{ regex_extract(after_host, '^([^?#]*)') }}, '/'))
  {%- if setting('routes_in_fragment') %} || coalesce({{ regex_extract(url, '^[^#]*(#(?:!|/)[^?#]*)') }}, ''){% endif %}
{%- endmacro %}

{# With tags_in_fragment, the query that a fragment holds, as in `#/sale?utm_source=x` or `#utm_source=x`. #}
{% macro fragment_query(url) -%}
  {%- if not setting('tags_in_fragment') %}{{ return('cast(null as string)') }}{% endif -%}
  if(strpos({{ url }}, '#') > 0, {{ regex_extract(url, '#(?:[^?=]*\\?)?(.*)') }}, null)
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

{# A pattern for the end of a host, such as `.com` or `.co.uk`. #}
{% macro public_suffix() %}{{ return('\\.(?:(?:co|com|org|net|ne|or)\\.[a-z]{2}|[a-z]{2,})$') }}{% endmacro %}

{# The label before that end: `google` in news.google.co.uk. A name with no dot is its own. #}
{% macro site_label(host) -%}
  coalesce({{ regex_extract(host, '([^.]+)' ~ public_suffix()) }}, {{ host }})
{%- endmacro %}
