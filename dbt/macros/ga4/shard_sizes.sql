{# A query of `shard_rows` by property and date, which is empty unless a whole day can be excluded. BigQuery
   counts a shard without reading a column. Such a day keeps its count while its shard is not read again. #}
{% macro shard_sizes(window) -%}
  {%- set read = {} -%}
  {%- if execute and (setting('exclude_events') or setting('exclude_hostnames')) -%}
    {%- set shards = planned_shards() if latehits_plan() else best_shards(window).values() | sum(start=[]) -%}
    {%- for shard in shards %}{% do read.setdefault(shard.property_id, []).append([shard.day, shard.day]) %}{% endfor -%}
    {%- set fields = {'event_name': 'string', 'event_timestamp': 'int64'} -%}
    select property_id, event_date, count(*) as shard_rows
    from ({{ adapter.dispatch('read_shards', 'latehits')(shards, fields) }}) as export
    group by property_id, event_date
    {%- set published = published_table(model.name) %}
    {%- if published %}
    union all
    select property_id, event_date, source_rows
    from {{ published }}
    where event_date {{ window.writes }} and events = 0 and not {{ in_property_days(read, 'event_date') or 'false' }}
    {%- endif %}
  {%- else -%}
    select cast(null as string) as property_id, cast(null as date) as event_date, cast(null as int64) as shard_rows limit 0
  {%- endif -%}
{%- endmacro %}
