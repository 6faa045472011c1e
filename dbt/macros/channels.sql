{# The one definition of channels, for sessions and for spend, over the columns source, medium, campaign,
   source_category and ads_channel. The rules from latehits.yml come first, then the channel that Google
   recorded for its own ad, then Google's defaults. #}
{% macro channel() -%}
  {%- set is_paid = matches_rule({'medium': paid_mediums()}) -%}
  {%- set names_a_shop = matches_rule({'campaign': '.*(([^a-df-z]|^)shop|shopping).*'}) -%}
  case
    {%- for rule in setting('channel_rules') %}
    when {{ matches_rule(rule.when) }} then {{ text(rule.channel) }}
    {%- endfor %}
    when ads_channel in ('Cross-network', 'Paid Shopping', 'Paid Search', 'Paid Social', 'Paid Video', 'Display', 'Paid Other')
      then ads_channel
    when {{ matches_rule({'source': '\\(direct\\)|\\(not set\\)', 'medium': '\\(none\\)|\\(not set\\)'}) }} then 'Direct'
    when {{ matches_rule({'campaign': '.*cross-network.*'}) }} then 'Cross-network'
    when (source_category = 'shopping' or {{ names_a_shop }}) and {{ is_paid }} then 'Paid Shopping'
    when source_category = 'search' and {{ is_paid }} then 'Paid Search'
    when source_category = 'social' and {{ is_paid }} then 'Paid Social'
    when source_category = 'video' and {{ is_paid }} then 'Paid Video'
    when {{ matches_rule({'medium': display_mediums()}) }} then 'Display'
    when {{ is_paid }} then 'Paid Other'
    when source_category = 'shopping' or {{ names_a_shop }} then 'Organic Shopping'
    when source_category = 'social' or {{ matches_rule({'medium': 'sm|social([- ](network|media))?'}) }} then 'Organic Social'
    when source_category = 'video' or {{ matches_rule({'medium': '.*video.*'}) }} then 'Organic Video'
    when source_category = 'search' or {{ matches_rule({'medium': 'organic'}) }} then 'Organic Search'
    when source_category = 'ai' or {{ matches_rule({'medium': 'ai-assistant'}) }} then 'AI Assistant'
    when {{ matches_rule({'medium': 'referral|app|link'}) }} then 'Referral'
    when {{ matches_rule({'source': 'e[-_ ]?mail'}) }} or {{ matches_rule({'medium': 'e[-_ ]?mail'}) }} then 'Email'
    when {{ matches_rule({'medium': 'affiliate'}) }} then 'Affiliates'
    when {{ matches_rule({'medium': 'audio'}) }} then 'Audio'
    when {{ matches_rule({'source': 'sms'}) }} or {{ matches_rule({'medium': 'sms'}) }} then 'SMS'
    when {{ matches_rule({'medium': '.*push|.*(mobile|notification).*'}) }} or {{ matches_rule({'source': 'firebase'}) }}
      then 'Mobile Push Notifications'
    else 'Unassigned'
  end
{%- endmacro %}

{% macro paid_mediums() %}{{ return('.*cp.*|ppc|retargeting|paid.*') }}{% endmacro %}
{% macro display_mediums() %}{{ return('display|banner|expandable|interstitial|cpm') }}{% endmacro %}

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
