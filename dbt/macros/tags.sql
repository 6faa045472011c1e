{# How the staging of every format reads an event's tags. #}

{# The name of the click id that the event carries. Of several, the one that agrees with the recorded
   source, else with `referrer_host`: the others came along in a copied link. #}
{% macro click_id_param(query, recorded_source) -%}
  {%- set clicks = setting('click_ids') -%}
  case
    when not {{ carries_click_id(query, clicks | map(attribute='param') | list) }} then cast(null as string)
    {%- for witness in [recorded_source, 'referrer_host', none] %}
    {%- for click in clicks %}
    when {{ carries_click_id(query, [click.param]) }}
      {%- if witness %}
      and {{ regex_contains(witness, '(?i)(?:^|\\.)' ~ any_word([click.source] + click.get('referrers', [])) ~ '(?:\\.|$)') }}
      {%- endif %}
      then {{ text(click.param) }}
    {%- endfor %}
    {%- endfor %}
  end
{%- endmacro %}

{# Of a URL's query and its fragment, the one that holds its UTMs. #}
{% macro tagged_query(query, fragment) -%}
  if({{ regex_contains(query, '(?i)(?:^|&)utm_[a-z]+=[^&]') }}, {{ query }}, {{ fragment }})
{%- endmacro %}

{% macro carries_click_id(query, names) -%}
  {{ regex_contains(query, '(?i)(?:^|&)' ~ any_word(names) ~ '=[^&]') if names else 'false' }}
{%- endmacro %}
