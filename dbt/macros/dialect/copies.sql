{# One row for each key, with `source_copies`, the number of rows that had it. Copies that differ
   are ordered by their whole content, so the same one wins in every build.
   A model that calls this needs the post-hook `finish_merging_copies`. #}
{% macro merge_copies(relation, key) %}{{ return(adapter.dispatch('merge_copies', 'latehits')(relation, key)) }}{% endmacro %}
{% macro finish_merging_copies(key) %}{{ return(adapter.dispatch('finish_merging_copies', 'latehits')(key)) }}{% endmacro %}

{% macro bigquery__merge_copies(relation, key) -%}
  select candidate.*, count(*) over (partition by {{ key }}) as source_copies
  from {{ relation }} as candidate
  where true
  qualify row_number() over (partition by {{ key }} order by to_json_string(candidate)) = 1
{%- endmacro %}
{% macro bigquery__finish_merging_copies(key) -%} {%- endmacro %}

{# Holding or sorting every wide row is slow on DuckDB. So all rows stream into the table, and the
   few copies leave it again before the transaction commits. #}
{% macro duckdb__merge_copies(relation, key) -%}
  select *, cast(1 as int64) as source_copies from {{ relation }}
{%- endmacro %}
{% macro duckdb__finish_merging_copies(key) -%}
  {%- if not execute %}{{ return('') }}{% endif -%}
  {%- set window = window_of(model.unique_id) -%}
  {%- set written = window.date_column ~ ' ' ~ window.writes -%}
  update {{ this }} as candidate
  set source_copies = copied.copies
  from (
    select {{ key }}, count(*) as copies from {{ this }} where {{ written }} group by {{ key }} having copies > 1
  ) as copied
  where candidate.{{ key }} = copied.{{ key }} and {{ written }};

  delete from {{ this }}
  where rowid in (
    select rowid
    from {{ this }}
    where {{ written }} and source_copies > 1
    {#- By the documented columns, since the stored order depends on when each was added. #}
    qualify row_number() over (partition by {{ key }} order by to_json(row({{ model.columns | join(', ') }}))) > 1
  )
{%- endmacro %}
