{# Keeps erased users and devices out of a staging model, whether its rows are read or carried over.
   The model opts in through its YAML, so its definition stays as it is and no day turns stale:

     config:
       meta:
         erasure: {pipeline: ga4, user: user_id, device: user_pseudo_id, counted_in: shard_excluded_rows}

   `device` and the optional `user` name its id columns. The optional `counted_in` is a column that is
   the same on each row of a property's day. It grows by the `source_copies` of the rows that leave. #}

{# The table of erased ids, or none if the model has no ids or nothing was ever erased. #}
{% macro erasure_list() %}
  {% if not config.meta_get('erasure') %}{{ return(none) }}{% endif %}
  {% if latehits.latehits_plan() %}
    {{ return(latehits.latehits_plan().erasures and latehits.relation_at(latehits.latehits_plan().erasures)) }}
  {% endif %}
  {% for schema in [target.schema, target.schema ~ '_ops'] %}
    {% set table = adapter.dispatch('find_table', 'latehits')(schema, 'ops_erasures') %}
    {% if table %}{{ return(table) }}{% endif %}
  {% endfor %}
  {{ return(none) }}
{% endmacro %}

{% macro duckdb__find_table(schema, name) %}{{ return(adapter.get_relation(target.database, schema, name)) }}{% endmacro %}
{# dbt takes a listing that is denied for an empty one. A denied look at the table itself fails. #}
{% macro bigquery__find_table(schema, name) %}
  {% set table = latehits.relation_at([schema, name]) %}
  {{ return(table if adapter.check_schema_exists(target.database, schema) and adapter.get_columns_in_relation(table) else none) }}
{% endmacro %}

{# A query of `rows` with `is_erased`. A user takes along the anonymous rows of their devices, also of a new one
   that they return on, but not those in the session of someone else who is signed in. #}
{% macro marking_erased(rows, erased, window) -%}
  {%- set own = config.meta_get('erasure') -%}
  {%- set owner = 'property_id' if 'property_id' in model.columns else "'default'" -%}
  {%- set is_scoped = 'property_id' in latehits.table_columns(erased) | map(attribute='name') -%}
  {%- set session = ['ga_session_id', 'tracker_session_id'] | select('in', model.columns) | first -%}
  {%- set its_day = 'partition by ' ~ [owner, window.date_column, own.device] | join(', ') -%}
  select
    *,
    has_erased_user or has_erased_device
    {%- if own.get('user') %} or (
      {{ own.user }} is null and {{ own.device }} is not null
      and (has_erased_anonymous or max(has_erased_user) over ({{ its_day }}))
      {%- if session %}
      and (
        {{ session }} is null
        or max(has_erased_user) over ({{ its_day }}, {{ session }})
        or count({{ own.user }}) over ({{ its_day }}, {{ session }}) = 0
      )
      {%- endif %}
    )
    {%- endif %} as is_erased
  from (
    select *
      {%- for kind, column in {'user': own.get('user'), 'device': own.device, 'anonymous': own.device}.items() %}
      {%- set listed -%}
        (select {{ "coalesce(property_id, '')" if is_scoped else "''" }} || '/' || id from {{ erased }}
        where pipeline = '{{ own.pipeline }}' and kind = '{{ kind }}')
      {%- endset %},
      {% if column -%}
        coalesce('/' || {{ column }} in {{ listed }} or {{ owner }} || '/' || {{ column }} in {{ listed }}, false)
      {%- else %}false{% endif %} as has_erased_{{ kind }}
      {%- endfor %}
    from ({{ rows }}
    ) as unchecked
  ) as checked
{%- endmacro %}

{# The query without those rows. A model that is filtered so also needs `finish_erasing`. #}
{% macro without_erased(rows, erased, window) %}
  {{ return(adapter.dispatch('without_erased', 'latehits')(rows, erased, window) if erased else rows) }}
{% endmacro %}
{% macro finish_erasing(erased, window) %}
  {% if erased %}{% do adapter.dispatch('finish_erasing', 'latehits')(erased, window) %}{% endif %}
{% endmacro %}

{% macro bigquery__without_erased(rows, erased, window) -%}
  {%- set own = config.meta_get('erasure') -%}
  {%- set marked = latehits.marking_erased(rows, erased, window) -%}
  {%- if own.get('counted_in') -%}
    {%- set marked -%}
      select * except (erased_copies) replace ({{ own.counted_in }} + erased_copies as {{ own.counted_in }})
      from (
        select
          *,
          sum(if(is_erased, source_copies, 0)) over (partition by property_id, {{ window.date_column }}) as erased_copies
        from ({{ marked }}) as uncounted
      ) as counted
    {%- endset -%}
  {%- endif -%}
  select * except (has_erased_user, has_erased_device, has_erased_anonymous, is_erased)
  from ({{ marked }}) as marked where not is_erased
{%- endmacro %}
{% macro bigquery__finish_erasing(erased, window) %}{% endmacro %}

{# As with copies, a window over wide rows is slow on DuckDB. So they leave the table before it commits. #}
{% macro duckdb__without_erased(rows, erased, window) %}{{ return(rows) }}{% endmacro %}
{% macro duckdb__finish_erasing(erased, window) %}
  {% set own, day = config.meta_get('erasure'), window.date_column %}
  {% set written = 'select rowid as row_id, * from ' ~ this ~ ' where ' ~ day ~ ' ' ~ window.writes %}
  {% call statement('erase') %}
    create or replace temp table erased_rows as
    select row_id {%- if own.get('counted_in') %}, property_id, {{ day }}, source_copies{% endif %}
    from ({{ latehits.marking_erased(written, erased, window) }})
    where is_erased;

    delete from {{ this }} where rowid in (select row_id from erased_rows);
    {% if own.get('counted_in') -%}
    update {{ this }} as staged set {{ own.counted_in }} = {{ own.counted_in }} + gone.copies
    from (select property_id, {{ day }}, sum(source_copies) as copies from erased_rows group by all) as gone
    where staged.property_id = gone.property_id and staged.{{ day }} = gone.{{ day }};
    {%- endif %}
    drop table erased_rows
  {% endcall %}
{% endmacro %}
