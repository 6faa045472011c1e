{# A query of (raw_source, source_category) for the sources of a relation. A listed name matches
   itself; a listed domain matches its subdomains; a bare name such as `google` also matches
   www.google.co.uk, but not mail.google.com. The longest listed name wins. #}
{% macro categorize_sources(relation, categories) -%}
  {%- set site_name = '^(?:(?:www[0-9]?|m|l|lm|mobile|search|web|[a-z]{2})\\.)*([^.]+)'
    ~ '\\.(?:(?:co|com|org|net|ne|or)\\.[a-z]{2}|[a-z]{2,})$' -%}
  select sources.source as raw_source, categories.category as source_category
  from (
    select source, lower(source) as name, {{ regex_extract('lower(source)', site_name) }} as site_name
    from (select distinct source from {{ relation }}) as distinct_sources
  ) as sources
  cross join {{ categories }} as categories
  where categories.source in (sources.name, sources.site_name)
    or (strpos(categories.source, '.') > 0 and ends_with(sources.name, '.' || categories.source))
  qualify row_number() over (
    partition by sources.source order by length(categories.source) desc, categories.source
  ) = 1
{%- endmacro %}
