{# Amounts as a site writes them, read as latehits/sources/cells.py reads those of spend: `33,95`, `1,299.00`, `$12`. #}

{# Null where the one mark in it may be the decimal one or may set off thousands, as in `1,299`. #}
{% macro parse_amount(expression) -%}
  {%- set unspaced = regex_replace(expression, "[\\s\\x{a0}\\x{202f}'’]", '') -%}
  {%- set sign = '(?:[A-Z]{0,2}\\p{Sc}|[A-Z]{3}|kr\\.?|zł|Kč|Ft|lei|Rp?|TL)' -%}
  {%- set number = regex_extract(unspaced, '^-?' ~ sign ~ '?-?([0-9.,]+)' ~ sign ~ '?$') -%}
  {%- set grouped = '^(?:[0-9]*|[1-9][0-9]{0,2}(?:[%s][0-9]{2,3})*[%s][0-9]{3})(?:[%s][0-9]+)?$' -%}
  case
    when {{ regex_contains(number, '^[1-9][0-9]{0,2}[.,][0-9]{3}$') }} then null
    {%- for mark, other in ['.,', ',.'] %}
    when {{ regex_contains(number, grouped % (other, other, mark)) }}
      then if(strpos({{ expression }}, '-') > 0, -1, 1)
        * {{ safe_cast_to("replace(replace(%s, '%s', ''), ',', '.')" % (number, other), 'float64') }}
    {%- endfor %}
    else {{ parse_float(expression) }}
  end
{%- endmacro %}

{% macro as_number(expression) -%}
  {{ regex_replace(expression, '^([-0-9.]+)$', '\\1e0') }}
{%- endmacro %}
