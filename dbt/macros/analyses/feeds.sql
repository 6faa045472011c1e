{# Whether the settings name a source for this feed. #}
{% macro has_feed(name) %}{{ return(name in var('latehits', {}).get('feeds', [])) }}{% endmacro %}

{# The shards of this model's feed on the dates that it writes. Only latehits lists feeds, so by hand there is none. #}
{% macro feed_shards() %}
  {{ return((planned(model.name) or {}).get('feed', []) if execute else []) }}
{% endmacro %}

{# A predicate for the rows that stay as they are, since their source's day has expired or cannot be read. #}
{% macro feed_kept_rows(window) %}
  {% if not latehits_plan() %}{{ return('true') }}{% endif %}
  {% set kept = [in_property_days(planned(model.name).kept, window.date_column)] %}
  {% for source, days in planned(model.name).kept_by_source.items() %}
    {% set is_its = 'coalesce(' ~ stored_feed_source() ~ ' = ' ~ text(source) ~ ', false)' %}
    {% do kept.append('(' ~ is_its ~ ' and ' ~ in_property_days(days, window.date_column) ~ ')') %}
  {% endfor %}
  {{ return('(' ~ kept | select | join(' or ') ~ ')' if kept | select | list else none) }}
{% endmacro %}

{% macro stored_feed_source() %}
  {% set columns = table_columns(published_table(model.name)) | map(attribute='name') %}
  {{ return('feed_source' if 'feed_source' in columns else 'cast(null as string)') }}
{% endmacro %}

{# The rows of `relation`, and stored ones that name no source, as under a ledger of format 2. Any of those may be
   of a source that is kept on its day, or that is missing beside `shards`. It stays until a row with its `key` loads. #}
{% macro with_unnamed_rows(relation, window, key, shards=[]) -%}
  {%- set published = published_table(model.name) if latehits_plan() %}
  {%- set days = {} %}
  {%- for shard in shards %}{% do days.setdefault(shard.property_id, []).append([shard.day, shard.day]) %}{% endfor %}
  {%- for kept in (planned(model.name).kept_by_source.values() if published else []) %}
    {%- for id, ranges in kept.items() %}{% do days.setdefault(id, []).extend(ranges) %}{% endfor %}
  {%- endfor %}
  {%- set rows = 'select * from ' ~ relation %}
  {%- if not (published and days) %}{{ return(rows) }}{% endif %}
  {%- set unnamed = [window.date_column ~ ' ' ~ window.writes, stored_feed_source() ~ ' is null', in_property_days(days, window.date_column)] %}
  select *
  from ({{ union_by_name(rows, model.columns.values(), published, unnamed | join(' and ')) }}) as loaded
  where true
  qualify feed_source is not null
    or count(feed_source) over (partition by property_id, {{ window.date_column }}, {{ key }}) = 0
{%- endmacro %}

{# Goes after a query, and adds the rows of the shards that are days of a query of their own. #}
{% macro union_queried_shards(shards, columns) -%}
  {%- for property_id, owned in shards | selectattr('query') | groupby('property_id', case_sensitive=true) %}
  {%- for source, own in owned | groupby('source', case_sensitive=true) %}
  union all
  select {{ text(property_id) }} as property_id, {{ text(source) }} as feed_source, {{ columns | join(', ') }}
  from ({{ own[0].query }}) as feed
  where feed_date {{ in_ranges(ranges_of(own | map(attribute='day'))) }}
  {%- endfor %}
  {%- endfor %}
{%- endmacro %}

{# A query with no rows, and these columns. #}
{% macro no_rows(types) -%}
  select {% for name, type in types.items() %}cast(null as {{ sql_type(type) }}) as {{ name }}{{ ', ' if not loop.last }}{% endfor %}
  from (select 1) as nothing
  where false
{%- endmacro %}

{# Goes after a query, and adds the rows of spend that came with the plan, as lines of cells between tabs. #}
{% macro union_spend_lines(shards) -%}
  {%- set given = shards | selectattr('lines') | list %}
  {%- do check_lines_fit(given | map(attribute='lines'), 'spend', 'Reprocess in smaller batches, or name a table in ga4.spend.') %}
  {%- for property_id, owned in given | groupby('property_id', case_sensitive=true) %}
  {%- for source, own in owned | groupby('source', case_sensitive=true) %}
  union all
  select {{ text(property_id) }} as property_id, {{ text(source) }} as feed_source
    {%- for type in ['date', 'string', 'string', 'string', 'string', 'int64', 'int64', 'int64'] %},
    cast({{ regex_extract('line', '^(?:[^\\t]*\\t){' ~ loop.index0 ~ '}([^\\t]*)') }} as {{ type }})
    {%- endfor %}
  from {{ elements_of('split(' ~ text(own | map(attribute='lines') | join('\n')) ~ ', chr(10))', 'line') }}
  {%- endfor %}
  {%- endfor %}
{%- endmacro %}

{# The same for rates, where a line is a date and each currency's `USD=0.92`. Properties share their lines. #}
{% macro union_rate_lines(shards) -%}
  {%- set lines = [] %}
  {%- for line, own in shards | groupby('lines', case_sensitive=true) %}
    {%- do lines.append(own | map(attribute='property_id') | join(',') ~ ' ' ~ line) %}
  {%- endfor %}
  {%- do check_lines_fit(lines, 'rates', 'Reprocess in smaller batches.') %}
  {%- if lines %}
  union all
  select
    property_id,
    cast({{ regex_extract('line', ' ([^ ]+)') }} as date),
    substr(quote, 1, 3),
    {{ text(setting('currency')) }},
    cast(substr(quote, 5) as {{ sql_type('float64') }})
  from {{ elements_of('split(' ~ text(lines | join('\n')) ~ ', chr(10))', 'line') }}
  cross join {{ elements_of('split(' ~ regex_extract('line', '^([^ ]+)') ~ ", ',')", 'property_id') }}
  cross join {{ elements_of('split(' ~ regex_extract('line', '^[^ ]+ [^ ]+ (.*)') ~ ", ' ')", 'quote') }}
  {%- endif %}
{%- endmacro %}

{% macro check_lines_fit(lines, feed, advice) %}
  {% if target.type == 'bigquery' and lines | map('length') | sum > 900000 %}
    {% do exceptions.raise_compiler_error('These dates have more ' ~ feed ~ ' than one BigQuery statement holds. ' ~ advice) %}
  {% endif %}
{% endmacro %}
