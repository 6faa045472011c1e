{# A stream of events as a folder of files, read as in latehits/sources/event_files.py.
   A row arrived on the day, in UTC, of the first of the property's `arrival_columns` that holds a time. #}

{% macro duckdb__read_arrivals(property, found) %}
  {% set by_form, parts = {}, [] %}
  {% for file in found.files %}{% do by_form.setdefault(arrival_file_form(property, file), []).append(file) %}{% endfor %}
  {% for form, files in by_form.items() %}
    {% set reader = arrival_file_reader(property, form, files) %}
    {% set part, times = {'columns': duckdb_part_columns(reader)}, [] %}
    {% for name in property.arrival_columns %}{% do times.append(column_micros(part, name)) %}{% endfor %}
    {% set rows %}
      select * from (
        select *, cast(make_timestamp(coalesce({{ times | join(', ') }})) as date) as _arrival_date from {{ reader }} as source_row
      ) where _arrival_date {{ in_ranges(found.ranges) }}
    {% endset %}
    {% do parts.append(dict(part, rows=rows)) %}
  {% endfor %}
  {{ return(parts) }}
{% endmacro %}

{% macro duckdb__list_arrival_files(property) %}
  {% set files = [] %}
  {% for row in run_query('select file from glob(' ~ text(escape_glob(property.export) ~ '/**') ~ ') order by file') %}
    {% set is_hidden = modules.re.search('/[._]', row[0][property.export | length:]) %}
    {% if arrival_file_form(property, row[0]) and not is_hidden %}{% do files.append(row[0]) %}{% endif %}
  {% endfor %}
  {{ return(files) }}
{% endmacro %}

{# latehits has looked into each file. For dbt run by hand, its name decides. #}
{% macro arrival_file_form(property, file) %}
  {% set ending = modules.re.search('\\.(parquet|json|jsonl|ndjson|csv|tsv)(\\.gz)?$', file | lower) %}
  {% set kinds = {'jsonl': 'json', 'ndjson': 'json', 'tsv': 'headerless' if property.headerless_fields else 'csv'} %}
  {% set by_name = kinds.get(ending[1], ending[1]) ~ (' gzip' if ending[2] else '') if ending %}
  {{ return(latehits_plan().get('formats', {}).get(file) or by_name) }}
{% endmacro %}

{% macro arrival_file_reader(property, form, files) -%}
  {%- set paths %}[{% for file in files %}{{ text(escape_glob(file)) }}{{ ', ' if not loop.last }}{% endfor %}]{% endset -%}
  {%- set kind, _, packing = form.partition(' ') -%}
  {%- set options = "hive_partitioning = false, compression = '" ~ (packing or 'uncompressed') ~ "'" -%}
  {%- if kind == 'parquet' -%}
    read_parquet({{ paths }}, hive_partitioning = false, union_by_name = true)
  {%- elif kind == 'csv' -%}
    read_csv({{ paths }}, {{ options }}, union_by_name = true, header = true, all_varchar = true, quote = '"', escape = '"')
  {%- elif kind == 'headerless' -%}
    read_csv({{ paths }}, {{ options }}, auto_detect = false, header = false, delim = '\t', quote = '', escape = '',
      columns = {{ text_columns(property.headerless_fields) }})
  {%- else -%}
    {#- Any row may hold a key that no other has. The prefix stops dbt from reading one as a number. -#}
    {%- set keys = {} -%}
    {%- for row in run_query(
      "select distinct 'key:' || unnest(json_keys(json)) from read_json_objects(" ~ paths ~ ', ' ~ options ~ ", format = 'auto') order by 1"
    ) if row[0] != 'key:' -%}
      {%- do keys.update({row[0] | lower: row[0][4:]}) -%}
    {%- endfor -%}
    read_json({{ paths }}, {{ options }}, format = 'auto', records = true, columns = {{ text_columns(
      keys.values() | list or ['none'], 'json' if property.format == 'collector' else 'varchar'
    ) }})
  {%- endif -%}
{%- endmacro %}

{% macro text_columns(names, type='varchar') -%}
  { {%- for name in names %}{{ text(name) }}: '{{ type }}'{{ ', ' if not loop.last }}{% endfor -%} }
{%- endmacro %}

{% macro duckdb_part_columns(reader) %}
  {% set kinds = {
    'STRUCT.*\\)\\[\\]': 'records', '(STRUCT|MAP).*|.*\\]': 'nested', '.* WITH TIME ZONE': 'moment', 'TIMESTAMP.*': 'time',
    'JSON': 'json', 'DOUBLE|FLOAT|DECIMAL.*': 'number', '.*': 'scalar',
  } %}
  {% set columns = {} %}
  {% for column in query_columns('select * from ' ~ reader) %}
    {% for pattern, kind in kinds.items() if modules.re.fullmatch(pattern, column.dtype) %}
      {% do columns.setdefault(column.name | lower, {
        'sql': 'source_row."' ~ column.name | replace('"', '""') ~ '"',
        'kind': kind,
        'fields': modules.re.findall('(?:\\(|, )"?(\\w+)"? ', column.dtype | lower),
      }) %}
    {% endfor %}
  {% endfor %}
  {{ return(columns) }}
{% endmacro %}
