{# One row for each key, with `source_copies`, the number of rows that had it. Copies that differ
   are ordered by their whole content, so the same one wins in every build.
   A model that calls this needs the post-hook `finish_merging_copies`. #}
{% macro merge_copies(relation, key) -%}
  {%- if target.type == 'bigquery' -%}
    select candidate.*, count(*) over (partition by {{ key }}) as source_copies
    from {{ relation }} as candidate
    where true
    qualify row_number() over (partition by {{ key }} order by to_json_string(candidate)) = 1
  {%- else -%}
    {#- Holding or sorting every wide row is slow here. So all rows stream into the table, and the few copies
        leave it again before the transaction commits. -#}
    select *, cast(1 as int64) as source_copies from {{ relation }}
  {%- endif -%}
{%- endmacro %}

{% macro finish_merging_copies(key) -%}
  {%- if not execute or target.type == 'bigquery' %}{{ return('') }}{% endif -%}
  {%- set window = window_of(model.unique_id) -%}
  {%- set written = window.date_column ~ ' ' ~ window.writes -%}
  create or replace temp table merged_copies as
  select * replace (count(*) over (partition by {{ key }}) as source_copies)
  from {{ this }}
  where {{ written }}
    and {{ key }} in (select {{ key }} from {{ this }} where {{ written }} group by all having count(*) > 1)
  {#- By the documented columns, since the stored order depends on when each was added. #}
  qualify row_number() over (partition by {{ key }} order by to_json(row({{ model.columns | join(', ') }}))) = 1;

  delete from {{ this }} where {{ written }} and {{ key }} in (select {{ key }} from merged_copies);
  insert into {{ this }} from merged_copies;
  drop table merged_copies
{%- endmacro %}
