{# The steps around the merge of stg_telemetry__records. Each can be repeated, and none loses what a later one needs. #}

{% macro inserted_window() %}{{ return(tested_window(ref('stg_telemetry__versions'))) }}{% endmacro %}

{# The versions that were not set aside, on the inserted days that `days` picks. #}
{% macro usable_versions(days) -%}
  (select * from {{ ref('stg_telemetry__versions') }} where inserted_date {{ days }} and excluded_reason is null)
{%- endmacro %}

{# Notes the dates that the merge will touch. Returns `withdrawn` and `fallback`, as the macros below give them. #}
{% macro prepare_merge() %}
  {% if not is_building() %}{{ return({}) }}{% endif %}
  {% do create_touched_dates() %}
  {% set withdrawn = withdrawn_records() %}
  {% do note_arrivals() %}
  {{ return({'withdrawn': withdrawn, 'fallback': withdrawn and fallback_versions(withdrawn)}) }}
{% endmacro %}

{# Notes the created dates of the run's versions, and those that their records have now. #}
{% macro note_arrivals() %}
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

{# A predicate for the stored records whose version has since been taken out of the run's days, or set
   aside. None if there are none, as with any source that is only appended to. #}
{% macro withdrawn_records() %}
  {% set dates = noted_dates() if is_incremental() else [] %}
  {% if not dates %}{{ return(none) }}{% endif %}
  {% set days = inserted_window().writes %}
  {% set predicate = 'created_date ' ~ in_dates(dates) ~ ' and inserted_date ' ~ days
    ~ ' and row_hash not in (select row_hash from ' ~ usable_versions(days) ~ ' as arrived)' %}
  {{ return(predicate if run_query('select count(*) from ' ~ this ~ ' where ' ~ predicate)[0][0] else none) }}
{% endmacro %}

{# A query of those records' other versions, whose dates it notes. None if they have none. #}
{% macro fallback_versions(is_withdrawn) %}
  {% set withdrawn = '(select primary_key, inserted_date from ' ~ this ~ ' where ' ~ is_withdrawn ~ ')' %}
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

{# dbt's merge cannot delete, so a post-hook removes the withdrawn records that it found no other version of.
   The predicate reaches the hook in the model's own SQL. #}
{% macro delete_afterwards(predicate) -%}
  {{ '-- then delete where: ' ~ predicate if predicate }}
{%- endmacro %}

{% macro delete_withdrawn() %}
  {% set predicate = modules.re.search('(?m)^-- then delete where: (.+)$', sql or '') if execute %}
  {% if predicate %}delete from {{ this }} where {{ predicate[1] }}{% endif %}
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
