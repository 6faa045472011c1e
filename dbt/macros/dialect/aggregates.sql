{# The first value that is not null, by one ordering expression. #}
{% macro first_of(expression, order_by) -%}
  {%- if target.type == 'bigquery' -%}
    array_agg({{ expression }} ignore nulls order by {{ order_by }} limit 1)[safe_offset(0)]
  {%- else -%}
    arg_min({{ expression }}, {{ order_by }})
  {%- endif -%}
{%- endmacro %}

{# The last value that is not null, by one numeric ordering expression. #}
{% macro last_of(expression, order_by) -%}
  {{ first_of(expression, '-(' ~ order_by ~ ')') }}
{%- endmacro %}

{# A query of `relation` with more columns: for each name and condition, how many rows of its group meet it. #}
{% macro with_counts(relation, keys, counts) -%}
  {%- set keys = keys | join(', ') -%}
  {%- if target.type == 'bigquery' -%}
    select *
      {%- for name, condition in counts.items() %}, count(if({{ condition }}, 1, null)) over (partition by {{ keys }}) as {{ name }}{% endfor %}
    from {{ relation }}
  {%- else -%}
    {#- A window would hold every wide row in memory. A second scan reads a few columns. -#}
    select *
    from {{ relation }}
    inner join (
      select {{ keys }}{% for name, condition in counts.items() %}, count(if({{ condition }}, 1, null)) as {{ name }}{% endfor %}
      from {{ relation }}
      group by {{ keys }}
    ) using ({{ keys }})
  {%- endif -%}
{%- endmacro %}
