{# A string literal that holds `value` exactly. It stays on one line, so it cannot pass for a comment. #}
{% macro text(value) %}{{ return(adapter.dispatch('text', 'latehits')(value | string)) }}{% endmacro %}
{% macro duckdb__text(value) -%}
  {%- if '\n' in value -%}
    e'{{ value | replace('\\', '\\\\') | replace("'", "''") | replace('\n', '\\n') }}'
  {%- else -%}
    '{{ value | replace("'", "''") }}'
  {%- endif -%}
{%- endmacro %}
{% macro bigquery__text(value) -%}
  '{{ value | replace('\\', '\\\\') | replace("'", "\\'") | replace('\n', '\\n') | replace('\r', '\\r') }}'
{%- endmacro %}

{% macro md5_hex(expression) %}{{ return(adapter.dispatch('md5_hex', 'latehits')(expression)) }}{% endmacro %}
{% macro duckdb__md5_hex(expression) -%} md5({{ expression }}) {%- endmacro %}
{% macro bigquery__md5_hex(expression) -%} to_hex(md5({{ expression }})) {%- endmacro %}

{# A plain cast gives `1.0` on one engine and `1` on the other. #}
{% macro float_text(expression) %}{{ return(adapter.dispatch('float_text', 'latehits')(expression)) }}{% endmacro %}
{% macro duckdb__float_text(expression) -%} printf('%.15g', {{ expression }}) {%- endmacro %}
{% macro bigquery__float_text(expression) -%} format('%.15g', {{ expression }}) {%- endmacro %}

{# Percent-decodes a query value. One that is not UTF-8 stays as it was written. #}
{% macro url_decode(expression) %}{{ return(adapter.dispatch('url_decode', 'latehits')(expression)) }}{% endmacro %}
{% macro duckdb__url_decode(expression) -%}
  coalesce(try(url_decode(replace({{ expression }}, '+', ' '))), {{ expression }})
{%- endmacro %}
{% macro bigquery__url_decode(expression) -%}
  coalesce(
    (
      select safe_cast(string_agg(
        if(regexp_contains(piece, r'^%[0-9a-fA-F]{2}$'), from_hex(substr(piece, 2)), cast(piece as bytes)),
        b'' order by piece_offset
      ) as string)
      from unnest(regexp_extract_all(replace({{ expression }}, '+', ' '), r'%[0-9a-fA-F]{2}|[^%]+|%'))
        as piece with offset as piece_offset
    ),
    {{ expression }}
  )
{%- endmacro %}

{% macro edit_distance(one, other) %}{{ return(adapter.dispatch('edit_distance', 'latehits')(one, other)) }}{% endmacro %}
{% macro duckdb__edit_distance(one, other) -%} levenshtein({{ one }}, {{ other }}) {%- endmacro %}
{% macro bigquery__edit_distance(one, other) -%} edit_distance({{ one }}, {{ other }}) {%- endmacro %}
