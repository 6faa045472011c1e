{# The one definition of channels: (name, condition) in order, over the columns source, medium,
   campaign and source_category. The rules from latehits.yml come first, then Google's defaults. #}
{% macro channel_definitions() %}
  {% set paid = matches_rule({'medium': '.*cp.*|ppc|retargeting|paid.*'}) %}
  {% set shopping = "(source_category = 'shopping' or "
    ~ matches_rule({'campaign': '.*(([^a-df-z]|^)shop|shopping).*'}) ~ ')' %}
  {% set email = 'e[-_ ]?mail' %}

  {% set definitions = [] %}
  {% for rule in setting('channel_rules') %}
    {% do definitions.append((rule.channel, matches_rule(rule.when))) %}
  {% endfor %}
  {{ return(definitions + [
    ('Direct', matches_rule({'source': '\\(direct\\)|\\(not set\\)', 'medium': '\\(none\\)|\\(not set\\)'})),
    ('Cross-network', matches_rule({'campaign': '.*cross-network.*'})),
    ('Paid Shopping', shopping ~ ' and ' ~ paid),
    ('Paid Search', "source_category = 'search' and " ~ paid),
    ('Paid Social', "source_category = 'social' and " ~ paid),
    ('Paid Video', "source_category = 'video' and " ~ paid),
    ('Display', matches_rule({'medium': 'display|banner|expandable|interstitial|cpm'})),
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
