{# The one definition of channels: (name, condition) in order, over the columns source, medium,
   campaign, source_category and ads_channel. The rules from latehits.yml come first, then the channel
   that Google recorded for its own ad, then Google's defaults. #}
{% macro channel_definitions() %}
  {% set paid = matches_rule({'medium': paid_mediums()}) %}
  {% set shopping = "(source_category = 'shopping' or "
    ~ matches_rule({'campaign': '.*(([^a-df-z]|^)shop|shopping).*'}) ~ ')' %}
  {% set email = 'e[-_ ]?mail' %}

  {% set definitions = [] %}
  {% for rule in setting('channel_rules') %}
    {% do definitions.append((rule.channel, matches_rule(rule.when))) %}
  {% endfor %}
  {% for name in ['Cross-network', 'Paid Shopping', 'Paid Search', 'Paid Social', 'Paid Video', 'Display', 'Paid Other'] %}
    {% do definitions.append((name, 'ads_channel = ' ~ text(name))) %}
  {% endfor %}
  {{ return(definitions + [
    ('Direct', matches_rule({'source': '\\(direct\\)|\\(not set\\)', 'medium': '\\(none\\)|\\(not set\\)'})),
    ('Cross-network', matches_rule({'campaign': '.*cross-network.*'})),
    ('Paid Shopping', shopping ~ ' and ' ~ paid),
    ('Paid Search', "source_category = 'search' and " ~ paid),
    ('Paid Social', "source_category = 'social' and " ~ paid),
    ('Paid Video', "source_category = 'video' and " ~ paid),
    ('Display', matches_rule({'medium': display_mediums()})),
    ('Paid Other', paid),
    ('Organic Shopping', shopping),
    ('Organic Social', "source_category = 'social' or " ~ matches_rule({'medium': 'sm|social([- ](network|media))?'})),
    ('Organic Video', "source_category = 'video' or " ~ matches_rule({'medium': '.*video.*'})),
    ('Organic Search', "source_category = 'search' or " ~ matches_rule({'medium': 'organic'})),
    ('AI Assistant', "source_category = 'ai' or " ~ matches_rule({'medium': 'ai-assistant'})),
    ('Referral', matches_rule({'medium': 'referral|app|link'})),
    ('Email', matches_any_rule([{'source': email}, {'medium': email}])),
    ('Affiliates', matches_rule({'medium': 'affiliate'})),
    ('Audio', matches_rule({'medium': 'audio'})),
    ('SMS', matches_any_rule([{'source': 'sms'}, {'medium': 'sms'}])),
    ('Mobile Push Notifications', matches_any_rule([
      {'medium': '.*push|.*(mobile|notification).*'}, {'source': 'firebase'},
    ])),
    ('Unassigned', 'true'),
  ]) }}
{% endmacro %}

{% macro paid_mediums() %}{{ return('.*cp.*|ppc|retargeting|paid.*') }}{% endmacro %}
{% macro display_mediums() %}{{ return('display|banner|expandable|interstitial|cpm') }}{% endmacro %}

{# A query of the sessions of `relation`, each with the five fields of its `touch` and its channel. #}
{% macro with_channel(relation) -%}
  {%- set is_search = "touch.is_from_referrer and source_category = 'search' and strpos(listed_source, '.') = 0" -%}
  with categorized as (
    select
      *,
      -- The last-click record is set when a session starts, so only a landing's click can be the one it describes.
      touch.is_google_ads_landing and {{ matches_rule({
        'touch.source': 'google.*|adwords|youtube.*', 'last_click_source': 'google', 'last_click_medium': paid_mediums(),
      }) }} as is_recorded_ad
    from ({{ with_source_category(relation) }}) as listed
  ),

  sourced as (
    select
      *,
      -- A search engine as the referrer is named as GA4 names it.
      if({{ is_search }}, listed_source, coalesce(touch.source, '(direct)')) as source,
      if({{ is_search }}, 'organic', coalesce(touch.medium, '(none)')) as medium,
      case
        when {{ is_search }} then '(organic)'
        -- An auto-tagged ad has no name in its URL.
        when is_recorded_ad and {{ is_placeholder('touch.campaign') }} and not {{ is_placeholder('last_click_campaign') }}
          then last_click_campaign
        else coalesce(touch.campaign, '(direct)')
      end as campaign,
      touch.term,
      touch.content,
      if(is_recorded_ad, last_click_channel, null) as ads_channel
    from categorized
  )

  select *, {{ channel() }} as channel from sourced
{%- endmacro %}

{% macro is_placeholder(campaign) -%}
  {{ is_one_of(campaign, ['(not set)', '(cpc)', '(organic)', '(direct)', '(referral)', '(cross-network)']) }}
{%- endmacro %}

{% macro channel() -%}
  case
    {%- for name, condition in channel_definitions() %}
    when {{ condition }} then {{ text(name) }}
    {%- endfor %}
  end
{%- endmacro %}

{% macro channel_names() %}
  {{ return(channel_definitions() | map('first') | unique | list) }}
{% endmacro %}
