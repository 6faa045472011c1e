{# Formats other than GA4 come as one stream, filed by the day on which each row arrived. #}

{# Not read through setting(): one more format makes no loaded day of another stale. #}
{% macro formats() %}{{ return(var('latehits', {}).get('formats', ['ga4'])) }}{% endmacro %}

{% macro arrival_formats() %}{{ return(latehits.formats() | reject('eq', 'ga4') | list) }}{% endmacro %}

{# By property: its time zone, its limits on lateness and its rule for sessions. #}
{% macro arrival_rules() %}{{ return(setting('arrivals') if arrival_formats() else {}) }}{% endmacro %}

{# The inactivity that ends an event's session, or null where the tracker's session id decides. #}
{% macro session_gap_seconds(rules, session_id) -%}
  case
    when false then cast(null as int64)
    {%- for id, rule in rules | dictsort if rule.sessions_by != 'id' %}
    when property_id = {{ latehits.text(id) }}{{ ' and ' ~ session_id ~ ' is null' if rule.sessions_by == 'id_or_gap' }}
      then {{ rule.session_gap_minutes * 60 }}
    {%- endfor %}
  end
{%- endmacro %}

{# The same rule, of the GA4 properties that ask for it. #}
{% macro ga4_gap_rules() %}
  {{ return(latehits.setting('ga4_gaps') if 'ga4_gaps' in var('latehits', {}) else {}) }}
{% endmacro %}
