{# The steps around the merge of stg_telemetry__records. Each can be repeated, and none loses what a later one needs. #}

{% macro inserted_window() %}{{ return(tested_window(ref('stg_telemetry__versions'))) }}{% endmacro %}

{# The versions that were not set aside, on the inserted days that `days` picks. #}
{% macro usable_versions(days) -%}
  (select * from {{ ref('stg_telemetry__versions') }} where inserted_date {{ days }} and excluded_reason is null)
{%- endmacro %}

{# Notes the created dates of the run's versions, and those that their records have now. #}
{% macro note_arrivals() %}
  {% if not is_building() %}{{ return(none) }}{% endif %}
  {% do run_query('create table if not exists ' ~ touched_dates_table() ~ ' (inserted_date date, created_date date)') %}
  {% set arrived = usable_versions(inserted_window().writes) %}
  {% set pairs %}
    select inserted_date, created_date from {{ arrived }} as arrived
    {%- if is_incremental() and not telemetry_settings().append_only %}
    union all
    {{ reads_all_history('A corrected record may be stored under any date.') }}
    select arrived.inserted_date, {{ located_date('stored.locator') }} as created_date
    from {{ this }} as stored
    inner join {{ arrived }} as arrived on {{ located_hash('stored.locator') }} = {{ key_hash('arrived.primary_key') }}
    {%- endif %}
  {% endset %}
  {% do note_touched_dates(pairs) %}
{% endmacro %}

{# True for a stored record whose version has since been taken out of the run's days, or set aside. #}
{% macro is_withdrawn(created_dates) -%}
  created_date {{ created_dates }}
  and inserted_date {{ inserted_window().writes }}
  and row_hash not in (select row_hash from {{ usable_versions(inserted_window().writes) }} as arrived)
{%- endmacro %}

{% macro has_withdrawn(created_dates) %}
  {{ return(run_query('select count(*) from ' ~ this ~ ' where ' ~ is_withdrawn(created_dates))[0][0] > 0) }}
{% endmacro %}

{# A query of the other versions of withdrawn records, with their dates noted; none if there are none.
   A source that is only appended to never gets past the first check. #}
{% macro fallback_versions() %}
  {% if not (is_building() and is_incremental()) %}{{ return(none) }}{% endif %}
  {% set created_dates = in_dates(touched_dates()) %}
  {% if not has_withdrawn(created_dates) %}{{ return(none) }}{% endif %}

  {% set withdrawn = '(select primary_key, inserted_date from ' ~ this ~ ' where ' ~ is_withdrawn(created_dates) ~ ')' %}
  {% set others %}
    from {{ ref('stg_telemetry__versions') }} as other
    inner join {{ withdrawn }} as withdrawn on other.primary_key = withdrawn.primary_key
    where other.excluded_reason is null
  {% endset %}
  {% set days = query_dates(
    'select distinct other.inserted_date ' ~ others ~ reads_all_history('Other versions may have arrived on any day.')
  ) %}
  {% if not days %}{{ return(none) }}{% endif %}

  {% set others = others ~ ' and other.inserted_date ' ~ in_dates(days) %}
  {% do note_touched_dates(
    'select withdrawn.inserted_date, other.created_date ' ~ others
    ~ ' union all select other.inserted_date, other.created_date ' ~ others
  ) %}
  {{ return('select other.* ' ~ others) }}
{% endmacro %}

{# A post-hook: a merge cannot delete, and the withdrawn records that it left have no other version. #}
{% macro delete_withdrawn() %}
  {% if is_building() %}
    {% set created_dates = in_dates(touched_dates()) %}
    {% if has_withdrawn(created_dates) %}delete from {{ this }} where {{ is_withdrawn(created_dates) }}{% endif %}
  {% endif %}
{% endmacro %}

{# dbt fixes a config when it parses, but these dates are known only now. The list that it holds is the
   one that the materialization reads, and is given as a placeholder that no engine accepts. #}
{% macro set_incremental_predicate(predicate) %}
  {% if execute %}
    {% do config.get('incremental_predicates').clear() %}
    {% do config.get('incremental_predicates').append(predicate) %}
  {% endif %}
{% endmacro %}

{# Orders the versions of a record, winner first. It ends in every other column, so no tie is left to chance. #}
{% macro newest_first() -%}
  version desc nulls last, inserted_at desc, created_at desc, device_id desc, datatype desc nulls last, data desc nulls last
{%- endmacro %}
