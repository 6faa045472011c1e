{# Telemetry arrives by inserted day, and its records are stored by the date they were created. #}

{# The inserted days that this run takes in, as a predicate. #}
{% macro arrival_days() %}
  {% if not execute %}{{ return('is null') }}{% endif %}
  {% set entry = planned(model.name) %}
  {{ return(in_ranges(entry.get('arrivals', entry.writes) if entry else requested_ranges(model))) }}
{% endmacro %}

{# The versions that were not set aside, on the inserted days that `days` picks. #}
{% macro usable_versions(days) -%}
  (select * from {{ ref('stg_telemetry__versions') }} where inserted_date {{ days }} and excluded_reason is null)
{%- endmacro %}

{# A query of the versions that the run's stored records, on these created dates, can fall back to.
   None unless a stored version has been taken out of its day, so never with a source that is only appended to. #}
{% macro fallback_versions(created_dates) %}
  {% set records = published_table('stg_telemetry__records') if created_dates %}
  {% if not records %}{{ return(none) }}{% endif %}
  {% set stored %}
    select primary_key, inserted_date from {{ records }}
    where created_date {{ in_ranges(created_dates) }} and inserted_date {{ arrival_days() }}
  {% endset %}
  {% set withdrawn = stored ~ ' and row_hash not in (select row_hash from ' ~ usable_versions(arrival_days()) ~ ' as arrived)' %}
  {% if not run_query('select count(*) from (' ~ withdrawn ~ ') as withdrawn')[0][0] %}{{ return(none) }}{% endif %}

  {% set days = query_ranges(
    'select distinct other.inserted_date ' ~ versions_of(withdrawn) ~ reads_all_history('Other versions may have arrived on any day.')
  ) %}
  {% if not days %}{{ return(none) }}{% endif %}
  {# Of every stored record, which takes fewer scans. A version that lost before loses again. #}
  {{ return(
    'select other.*, records.inserted_date as withdrawn_on ' ~ versions_of(stored) ~ ' and other.inserted_date ' ~ in_ranges(days)
  ) }}
{% endmacro %}

{% macro versions_of(records) %}
  from {{ ref('stg_telemetry__versions') }} as other
  inner join ({{ records }}) as records on other.primary_key = records.primary_key
  where other.excluded_reason is null
{% endmacro %}

{# The created dates that the run's days have touched before: all on which a record of theirs can be stored. #}
{% macro touched_before() %}
  {% set touched = published_table('ops_telemetry__touched_dates') %}
  {% if not touched %}{{ return([]) }}{% endif %}
  {{ return(query_ranges('select distinct created_date from ' ~ touched ~ ' where inserted_date ' ~ arrival_days())) }}
{% endmacro %}

{# Orders the versions of a record, winner first. It ends in every other column, so no tie is left to chance. #}
{% macro newest_first() -%}
  version desc nulls last, inserted_at desc, created_at desc, device_id desc, datatype desc nulls last, data desc nulls last
{%- endmacro %}
