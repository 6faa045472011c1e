{# A person where one is known, else the device. Never shared between properties. #}
{% macro user_key(property_id, user_id, user_pseudo_id) -%}
  {{ hash_key([property_id, user_id, 'if(' ~ user_id ~ ' is null, ' ~ user_pseudo_id ~ ', null)']) }}
{%- endmacro %}

{# The start of a window over one device's sessions, oldest first. #}
{% macro device_sessions() -%}
  partition by property_id, user_pseudo_id order by session_date, session_started_at, session_key
{%- endmacro %}
