{# Whether the settings name a source for this feed. #}
{% macro has_feed(name) %}{{ return(name in var('latehits', {}).get('feeds', [])) }}{% endmacro %}

{# The shards of this model's feed on the dates that it writes. Only latehits lists feeds, so by hand there is none. #}
{% macro feed_shards() %}
  {{ return((planned(model.name) or {}).get('feed', []) if execute else []) }}
{% endmacro %}

{# Goes after a query, and adds the rows of the shards that are days of a query of their own. #}
{% macro union_queried_shards(shards, columns) -%}
  {%- for property_id, own in shards | selectattr('query') | groupby('property_id') %}
  {%- for query in own | map(attribute='query') | unique %}
  union all
  select {{ text(property_id) }} as property_id, {{ columns | join(', ') }}
  from ({{ query }}) as feed
  where feed_date {{ in_ranges(ranges_of(own | selectattr('query', 'eq', query) | map(attribute='day'))) }}
  {%- endfor %}
  {%- endfor %}
{%- endmacro %}

{# Goes after a query, and adds the model's published rows of the days that have none of these shards. #}
{% macro union_unlisted_days(shards, window, condition='true') -%}
  {%- set published = published_table(model.name) -%}
  {%- if published %}
  {%- set listed = {} %}
  {%- for shard in shards %}{% do listed.setdefault(shard.property_id, []).append([shard.day, shard.day]) %}{% endfor %}
  union all
  select {{ model.columns | join(', ') }}
  from {{ published }}
  where {{ window.date_column }} {{ window.writes }} and {{ condition }}
    and not {{ in_property_days(listed, window.date_column) or 'false' }}
  {%- endif %}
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
  {%- do check_lines_fit(given | map(attribute='lines'), 'spend', 'Load the files into a table, and name that in ga4.spend.') %}
  {%- for property_id, own in given | groupby('property_id') %}
  union all
  select {{ text(property_id) }} as property_id
    {%- for type in ['date', 'string', 'string', 'string', 'string', 'int64', 'int64', 'int64'] %},
    cast({{ regex_extract('line', '^(?:[^\\t]*\\t){' ~ loop.index0 ~ '}([^\\t]*)') }} as {{ type }})
    {%- endfor %}
  from {{ elements_of('split(' ~ text(own | map(attribute='lines') | join('\n')) ~ ', chr(10))', 'line') }}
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

{% macro shards_named(shards, prefix) %}
  {% set named = [] %}
  {% for shard in shards if shard.name.lower().startswith(prefix) %}{% do named.append(shard) %}{% endfor %}
  {{ return(named) }}
{% endmacro %}
