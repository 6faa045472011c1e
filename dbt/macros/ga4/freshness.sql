{# A query of the newest event of the property that is furthest behind, for `dbt source freshness`.
   It reads one column of each property's newest shard. #}
{% macro ga4_newest_event() %}
  {% set any_day = {'start': modules.datetime.date(2000, 1, 1), 'end': modules.datetime.date.max} %}
  {% set newest = {} %}
  {% for (property_id, _), shards in best_shards(any_day).items() | sort(attribute='0') %}
    {% do newest.update({property_id: shards}) %}
  {% endfor %}
  {% set fields = {'event_name': 'string', 'event_timestamp': 'int64'} %}
  {% set rows = adapter.dispatch('read_shards', 'latehits')(newest.values() | sum(start=[]), fields) %}
  select {{ from_micros('min(newest_timestamp)') }}
  from (select max(event_timestamp) as newest_timestamp from ({{ rows }}) as export group by property_id) as properties
{% endmacro %}
