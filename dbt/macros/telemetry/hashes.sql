{# 60 bits that are the same on both engines, in 8 bytes where a hash_key takes 34. #}
{% macro hash_number(expressions) -%}
  cast('0x' || substr({{ hash_key(expressions) }}, 1, 15) as int64)
{%- endmacro %}

{# A correction does not say where its record is stored, so every run looks for its keys in all history.
   A locator lets that search read one 8-byte column: 47 bits of the key's hash, then 16 of the record's
   date. Keys that share a hash cost the merge one more partition, and nothing else. #}
{% macro locator(key, date) -%} (({{ key_hash(key) }} << 16) + {{ day_number(date) }}) {%- endmacro %}
{% macro key_hash(key) -%} ({{ hash_number([key]) }} >> 13) {%- endmacro %}
{% macro located_hash(locator) -%} ({{ locator }} >> 16) {%- endmacro %}
{% macro located_date(locator) -%} {{ from_day_number('(' ~ locator ~ ' & 65535)') }} {%- endmacro %}
