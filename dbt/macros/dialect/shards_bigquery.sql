{# The export as a dataset of tables. Each shard is named, because a wildcard fails when a view
   matches it and takes its schema from the newest match, which may be someone's backup. #}

{% macro shard_table(property, name) %}
  {% set export = source('ga4', 'events') %}
  {{ return(api.Relation.create(property.get('project') or export.database, property.get('dataset') or export.schema, name)) }}
{% endmacro %}

{% macro bigquery__list_shards(property, window) %}
  {% set tables = run_query(
    "select table_id from " ~ shard_table(property, '__TABLES__')
    ~ " where type = 1 and " ~ regex_extract('table_id', '^events_(?:fresh_|intraday_)?([0-9]{8})$')
    ~ " between " ~ text(window.start.strftime('%Y%m%d')) ~ " and " ~ text(window.end.strftime('%Y%m%d'))
    ~ " order by table_id"
  ) %}
  {% set shards = [] %}
  {% for row in tables %}
    {% set parts = row[0].split('_') %}
    {% do shards.append({
      'kind': parts[1] if parts | length == 3 else 'daily',
      'suffix': parts[-1],
      'location': shard_table(property, row[0]),
    }) %}
  {% endfor %}
  {{ return(shards) }}
{% endmacro %}

{% macro bigquery__read_shards(shards, fields) %}
  {% if shards | length > 1000 %}
    {% do exceptions.raise_compiler_error('A BigQuery statement reads at most 1,000 shards. Give dates that have fewer.') %}
  {% endif %}
  {# Shards of one schema share one conversion, which keeps the statement far below 1 MB. #}
  {% set vintages = {} %}
  {% for shard in shards %}
    {% set columns = adapter.get_columns_in_relation(shard.location) %}
    {% set wanted = columns | selectattr('name', 'in', fields) | list %}
    {% if 'event_timestamp' not in wanted | map(attribute='name') %}
      {% do exceptions.raise_compiler_error(
        shard.location ~ ' has no event_timestamp. If Google was replacing it, run again.'
        ~ ' If it is not a GA4 shard, rename it.'
      ) %}
    {% endif %}
    {% do vintages.setdefault(schema_hash(columns), {'columns': wanted, 'shards': []}).shards.append(shard) %}
  {% endfor %}

  {% for vintage in vintages.values() %}
    select property_id, event_date, shard_kind, {{ bigquery_conform_fields('shard', fields, vintage.columns) }}
    from (
      {%- for shard in vintage.shards %}
      select {{ text(shard.property_id) }} as property_id, date '{{ shard.day }}' as event_date, {{ text(shard.kind) }} as shard_kind, {{ vintage.columns | map(attribute='name') | join(', ') }}
      from {{ shard.location }} {{ 'union all' if not loop.last }}
      {%- endfor %}
    ) as shard
    {{ 'union all' if not loop.last }}
  {% else %}
    select cast(null as string) as property_id, cast(null as date) as event_date, cast(null as string) as shard_kind,
      {{ bigquery_conform_fields('shard', fields, []) }}
    limit 0
  {% endfor %}
{% endmacro %}

{# A post-hook. A union matches struct fields by position, so a shard that was replaced with another
   schema after its SQL was written could have been misread. Its SQL would then come out differently. #}
{% macro assert_shards_kept_their_schemas(sql) %}
  {% if execute and target.type == 'bigquery' and ga4_export(window_of(model.unique_id)) not in sql %}
    {% do exceptions.raise_compiler_error('A shard changed its schema while it was being read. Run again.') %}
  {% endif %}
{% endmacro %}

{% macro schema_hash(columns) %}
  {{ return(local_md5(columns | map(attribute='name') | join(',') ~ columns | map(attribute='data_type') | join(','))[:12]) }}
{% endmacro %}

{# The wanted fields of `parent`, by name and in today's types. One that is missing is a typed null. #}
{% macro bigquery_conform_fields(parent, fields, columns) -%}
  {%- for name, type in fields.items() -%}
    {%- set column = columns | selectattr('name', 'eq', name) | first -%}
    {%- set path = parent ~ '.' ~ name -%}
    {%- if type is string -%}
      cast({{ path if column else 'null' }} as {{ type }})
    {%- elif type is mapping -%}
      struct({{ bigquery_conform_fields(path, type, column.fields if column else []) }})
    {%- elif column -%}
      array(
        select as struct {{ bigquery_conform_fields(name ~ '_element', type[0], column.fields) }}
        from unnest({{ path }}) as {{ name }}_element with offset as {{ name }}_offset
        order by {{ name }}_offset
      )
    {%- else -%}
      {{ bigquery_type(type) }}[]
    {%- endif %} as {{ name }}{{ ', ' if not loop.last }}
  {%- endfor -%}
{%- endmacro %}

{% macro bigquery_type(type) -%}
  {%- if type is string -%}
    {{ type }}
  {%- elif type is mapping -%}
    struct<{% for name, inner in type.items() %}{{ name }} {{ bigquery_type(inner) }}{{ ', ' if not loop.last }}{% endfor %}>
  {%- else -%}
    array<{{ bigquery_type(type[0]) }}>
  {%- endif -%}
{%- endmacro %}
