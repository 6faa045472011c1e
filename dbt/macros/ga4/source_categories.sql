{# A query of the sessions of `relation`, each with the `source_category` and the `listed_source` that
   the seed has for its touch. A listed name matches itself; a listed domain matches its subdomains; a bare
   name such as `google` also matches www.google.co.uk, but not mail.google.com. The longest listed name wins. #}
{% macro with_source_category(relation, key='session_key') -%}
  {%- set name = 'lower(sessions.touch.source)' -%}
  {%- set bare_name = '^(?:(?:www[0-9]?|m|l|lm|mobile|search|web|[a-z]{2})\\.)*([^.]+)' ~ public_suffix() -%}
  select sessions.*, listed.category as source_category, listed.source as listed_source
  from {{ relation }} as sessions
  left join {{ ref('ga4_source_categories') }} as listed
    -- Every match shares this label, which makes it a hash join.
    on {{ site_label(name) }} = {{ site_label('listed.source') }}
    and (
      listed.source in ({{ name }}, {{ regex_extract(name, bare_name) }})
      or (strpos(listed.source, '.') > 0 and ends_with({{ name }}, '.' || listed.source))
    )
  where true
  qualify row_number() over (partition by sessions.{{ key }} order by length(listed.source) desc, listed.source) = 1
{%- endmacro %}
