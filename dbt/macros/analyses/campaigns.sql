{# The attribution models, as fct_attribution names their weights. #}
{% macro attribution_models() %}{{ return(['first', 'last', 'linear', 'position', 'time_decay']) }}{% endmacro %}

{% macro campaign_revenues() %}
  {% set names = ['revenue', 'revenue_usd', 'revenue_base'] %}
  {% for name in attribution_models() %}{% do names.append(name ~ '_revenue_base') %}{% endfor %}
  {{ return(names) }}
{% endmacro %}

{# Goes among the joins, for `as_advertised`: the Google Ads click of each row's session. #}
{% macro join_ad_sessions(rows, dates) -%}
  {%- if has_feed('ad_clicks') -%}
    left join (select * from {{ ref('int_ad_sessions') }} where session_date {{ dates }}) as ads
      on {{ rows }}.session_key = ads.session_key
  {%- endif -%}
{%- endmacro %}

{% macro as_advertised(field, rows) -%}
  {{ 'coalesce(ads.%s, %s.%s)' % (field, rows, field) if has_feed('ad_clicks') else rows ~ '.' ~ field }}
{%- endmacro %}

{# A source, medium or campaign, spelt so that spend and sessions meet. #}
{% macro tidy_name(expression) -%}
  lower(trim({{ regex_replace(expression, '[\\s\\x{a0}]+', ' ') }}))
{%- endmacro %}

{# The same for a source, under its ad platform's name. `Facebook_Ads` and `facebook.com` are spellings too.
   Later entries come first, so that those which the settings add win. #}
{% macro platform_of(source) -%}
  {%- set padding = '^(?:www|m|l|lm)\\.|\\.com$|[-_ ]' -%}
  {%- if not setting('source_aliases') %}{{ return(tidy_name(source)) }}{% endif -%}
  case {{ regex_replace(tidy_name(source), padding, '') }}
    {%- for entry in setting('source_aliases') | reverse %}{% for name in [entry.source] + entry.aliases %}
    when {{ text(modules.re.sub(padding, '', name)) }} then {{ text(entry.source) }}
    {%- endfor %}{% endfor %}
    else {{ tidy_name(source) }}
  end
{%- endmacro %}
