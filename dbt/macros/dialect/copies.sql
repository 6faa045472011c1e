{# One row for each key, with `source_copies`, the number of rows that had it. Copies that differ
   are ordered by their whole content, so the same one wins in every build. #}
{% macro merge_copies(relation, key) %}{{ return(adapter.dispatch('merge_copies', 'latehits')(relation, key)) }}{% endmacro %}

{% macro duckdb__merge_copies(relation, key) -%}
  {#- Sorting wide rows is slow here, so only the few that have copies are sorted. -#}
  with copied as (select {{ key }}, count(*) as source_copies from {{ relation }} group by {{ key }} having count(*) > 1)
  select *, cast(1 as int64) as source_copies from {{ relation }} anti join copied using ({{ key }})
  union all
  select candidate.*, copied.source_copies
  from {{ relation }} as candidate
  inner join copied using ({{ key }})
  qualify row_number() over (partition by {{ key }} order by to_json(candidate)) = 1
{%- endmacro %}

{% macro bigquery__merge_copies(relation, key) -%}
  select candidate.*, count(*) over (partition by {{ key }}) as source_copies
  from {{ relation }} as candidate
  where true
  qualify row_number() over (partition by {{ key }} order by to_json_string(candidate)) = 1
{%- endmacro %}
