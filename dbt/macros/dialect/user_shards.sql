{# Goes after a query, and adds the rows of GA4's user shards: property_id, feed_source, export_date and `fields`. #}
{% macro union_user_shards(shards, fields) -%}
  {%- for shard in shards %}{% for location in shard.files %}
  union all
  select {{ text(shard.property_id) }}, {{ text(shard.source) }}, date '{{ shard.day }}',
    {{ adapter.dispatch('conform_user_shard', 'latehits')(location, fields) }}
  {%- endfor %}{% endfor %}
{%- endmacro %}

{% macro duckdb__conform_user_shard(file, fields) -%}
  {%- set types = {} %}
  {%- for name, type in fields.items() %}{% do types.update({name: duckdb_type(type)}) %}{% endfor %}
  {%- set reader = duckdb_reader(file_format(file), [file], types) %}
  {%- set present = query_columns('select * from ' ~ reader) | map(attribute='name') | list %}
  {%- for name, type in types.items() %}cast({{ name if name in present else 'null' }} as {{ type }}){{ ', ' if not loop.last }}{% endfor %}
  from {{ reader }}
{%- endmacro %}

{% macro bigquery__conform_user_shard(table, fields) -%}
  {%- set relation = api.Relation.create(*table.rsplit('.', 2)) -%}
  {{ bigquery_conform_fields('shard', fields, adapter.get_columns_in_relation(relation)) }}
  from {{ relation }} as shard
{%- endmacro %}

{# A query of those columns with no rows, for the others to follow. #}
{% macro no_user_shard(fields) -%}
  select cast(null as string) as property_id, cast(null as string) as feed_source, cast(null as date) as export_date,
    {{ adapter.dispatch('null_fields', 'latehits')(fields) }}
  from (select 1) as nothing
  where false
{%- endmacro %}
{% macro duckdb__null_fields(fields) -%}
  {% for name, type in fields.items() %}cast(null as {{ duckdb_type(type) }}) as {{ name }}{{ ', ' if not loop.last }}{% endfor %}
{%- endmacro %}
{% macro bigquery__null_fields(fields) -%} {{ bigquery_conform_fields('shard', fields, []) }} {%- endmacro %}
