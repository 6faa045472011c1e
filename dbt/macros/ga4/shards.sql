{# A query of the window's shards: the plan's or, for dbt run by hand, those that it finds. #}
{% macro ga4_export(window) %}
  {% do source('ga4', 'events') %}
  {% if not execute %}{{ return('') }}{% endif %}
  {% set shards = planned_shards() if latehits_plan() else found_shards(window).read %}
  {{ return(adapter.dispatch('read_shards', 'latehits')(shards, ga4_export_fields())) }}
{% endmacro %}

{# A predicate for the loaded days that stay as they are, because their shard is gone or only a lesser kind is left. #}
{% macro ga4_kept_rows(window) %}
  {{ return(in_property_days(planned(model.name).kept if latehits_plan() else found_shards(window).kept, 'event_date')) }}
{% endmacro %}

{% macro planned_shards() %}
  {% set shards = [] %}
  {% set ids = ga4_properties() | map(attribute='id') | list %}
  {% for shard in latehits_plan().shards if shard.property_id in ids %}
    {% set property = ga4_properties() | selectattr('id', 'eq', shard.property_id) | first %}
    {% for location in shard.files or [shard_table(property, shard.name)] %}
      {% do shards.append({'property_id': property.id, 'day': shard.day, 'kind': shard.kind, 'location': location}) %}
    {% endfor %}
  {% endfor %}
  {{ return(shards) }}
{% endmacro %}

{# Chooses one shard for each property and day of the window: daily, else fresh, else intraday. #}
{% macro found_shards(window) %}
  {% set best, kept = best_shards(window), {} %}
  {% for property_id, day, kind in loaded_shards(window) %}
    {% if (property_id, day) not in best or best[(property_id, day)][0].rank < shard_rank(kind) %}
      {% do best.pop((property_id, day), none) %}
      {% do kept.setdefault(property_id, []).append([day, day]) %}
    {% endif %}
  {% endfor %}
  {{ return({'read': best.values() | sum(start=[]), 'kept': kept}) }}
{% endmacro %}

{# (property id, day) to the tables or files of that day's best kind. #}
{% macro best_shards(window) %}
  {% set best = {} %}
  {% for property in ga4_properties() %}
    {% for shard in adapter.dispatch('list_shards', 'latehits')(property, window) %}
      {% set day = shard.suffix[:4] ~ '-' ~ shard.suffix[4:6] ~ '-' ~ shard.suffix[6:] %}
      {% do shard.update({'property_id': property.id, 'day': day, 'rank': shard_rank(shard.kind)}) %}
      {% set rivals = best.get((property.id, day), []) %}
      {% if is_real_day(shard.suffix) and is_covered(property, day) %}
        {% if not rivals or shard.rank > rivals[0].rank %}
          {% do best.update({(property.id, day): [shard]}) %}
        {% elif shard.rank == rivals[0].rank %}
          {% do rivals.append(shard) %}
        {% endif %}
      {% endif %}
    {% endfor %}
  {% endfor %}
  {{ return(best) }}
{% endmacro %}

{# Whether a day is within a property's start_date and end_date. #}
{% macro is_covered(property, day) %}
  {{ return((property.get('start_date') or '') | string <= day | string <= (property.get('end_date') or '9999') | string) }}
{% endmacro %}

{% macro shard_rank(kind) %}{{ return({'daily': 3, 'fresh': 2, 'intraday': 1}[kind]) }}{% endmacro %}

{# Not read through setting(): a new property or folder makes no loaded day stale. #}
{% macro properties_of(format) %}
  {% set found = [] %}
  {% for property in var('latehits', {}).get('properties') or var('latehits_defaults').properties %}
    {% if property.get('format', 'ga4') == format %}{% do found.append(property) %}{% endif %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}

{% macro ga4_properties() %}{{ return(properties_of('ga4')) }}{% endmacro %}

{# Keeps out a name such as events_20240231. #}
{% macro is_real_day(suffix) %}
  {% set year, month, day = suffix[:4] | int, suffix[4:6] | int, suffix[6:] | int %}
  {{ return(1 <= month <= 12 and add_days(modules.datetime.date(year, month, 1), day - 1).day == day) }}
{% endmacro %}

{% macro loaded_shards(window) %}
  {% set staged = published_table('stg_ga4__events') %}
  {% if not staged %}{{ return([]) }}{% endif %}
  {% set known = ga4_properties() | map(attribute='id') | list %}
  {% set loaded = [] %}
  {% for row in run_query(
    "select distinct 'id:' || property_id as property, event_date, shard_kind from " ~ staged
    ~ ' where event_date ' ~ window.writes ~ ' order by 1, 2'
  ) %}
    {# The prefix stops dbt from reading a numeric id as a number. #}
    {% set property_id = row[0][3:] %}
    {% if property_id not in known %}
      {% do exceptions.raise_compiler_error(
        staged ~ ' holds the property ' ~ property_id ~ ', which the settings do not list. Under another id its'
        ~ ' days would count twice. List it under ga4.properties, or use a new warehouse.'
      ) %}
    {% endif %}
    {% do loaded.append((property_id, (row[1] | string)[:10], row[2])) %}
  {% endfor %}
  {{ return(loaded) }}
{% endmacro %}
