{# 60 bits that are the same on both engines, in 8 bytes where a hash_key takes 34. #}
{% macro hash_number(expressions) -%}
  cast('0x' || substr({{ hash_key(expressions) }}, 1, 15) as int64)
{%- endmacro %}
