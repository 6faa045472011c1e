{# Text that differs whenever one of the values does. Not for floats: see float_text. #}
{% macro joined_text(expressions) -%}
  concat(
  {%- for expression in expressions -%}
    coalesce(cast({{ expression }} as string), ''){{ ', chr(31), ' if not loop.last }}
  {%- endfor -%}
  )
{%- endmacro %}

{# A key that is the same on both engines. #}
{% macro hash_key(expressions) -%}
  {{ dbt.hash(latehits.joined_text(expressions)) }}
{%- endmacro %}

{# One row of `relation` for each `partition_by`: the first by `order_by`. #}
{% macro deduplicate(relation, partition_by, order_by) -%}
  select *
  from {{ relation }}
  where true
  qualify row_number() over (partition by {{ partition_by }} order by {{ order_by }}) = 1
{%- endmacro %}
