{# A string literal that holds `value` exactly. It stays on one line, so it cannot pass for a comment.
   No quote follows a backslash of the value: the parser with which dbt splices in ephemeral models would misread that. #}
{% macro text(value) -%}
  {%- set value = value | string -%}
  {%- set escaped = value | replace('\\', '\\\\') | replace('\n', '\\n') | replace('\r', '\\r') -%}
  {%- set escaped = modules.re.sub("\\\\\\\\(?='|$)", '\\\\x5c', escaped) -%}
  {%- if target.type == 'bigquery' -%}
    '{{ escaped | replace("'", "\\'") }}'
  {%- elif '\n' in value or "\\'" in value ~ "'" -%}
    e'{{ escaped | replace("'", "''") }}'
  {%- else -%}
    '{{ value | replace("'", "''") }}'
  {%- endif -%}
{%- endmacro %}

{# A plain cast gives `1.0` on one engine and `1` on the other. #}
{% macro float_text(expression) -%}
  {{ 'format' if target.type == 'bigquery' else 'printf' }}('%.15g', {{ expression }})
{%- endmacro %}

{# Percent-decodes a query value. One that is not UTF-8 stays as it was written. #}
{% macro url_decode(expression) -%}
  {%- if target.type == 'bigquery' -%}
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
  {%- else -%}
    coalesce(try(url_decode(replace({{ expression }}, '+', ' '))), {{ expression }})
  {%- endif -%}
{%- endmacro %}

{% macro edit_distance(one, other) -%}
  {{ 'edit_distance' if target.type == 'bigquery' else 'levenshtein' }}({{ one }}, {{ other }})
{%- endmacro %}
