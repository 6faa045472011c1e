{# A stream of events as one partitioned table. A row arrived on the day of its partition. #}

{% macro bigquery__read_arrivals(property, found) %}
  {% set relation = api.Relation.create(property.project, property.dataset, property.table) %}
  {% set table = adapter.get_bq_table(relation) %}
  {% if not (table and table.time_partitioning and table.time_partitioning.field) %}
    {% do exceptions.raise_compiler_error(relation ~ ' is not a table that is partitioned on a column. Run latehits doctor.') %}
  {% endif %}
  {% set kinds = {'TIMESTAMP': 'moment', 'DATETIME': 'time', 'RECORD': 'nested', 'JSON': 'nested'} %}
  {% do kinds.update(dict.fromkeys(['FLOAT', 'FLOAT64', 'NUMERIC', 'BIGNUMERIC'], 'number')) %}
  {% set columns = {} %}
  {% for column in table.schema %}
    {% set is_repeated = column.mode == 'REPEATED' %}
    {% do columns.update({column.name | lower: {
      'sql': 'source_row.' ~ adapter.quote(column.name),
      'kind': ('records' if column.fields else 'nested') if is_repeated else kinds.get(column.field_type, 'scalar'),
      'fields': column.fields | map(attribute='name') | map('lower') | list,
    }}) %}
  {% endfor %}
  {% set arrived = adapter.quote(table.time_partitioning.field) %}
  {{ return([{
    'columns': columns,
    'rows': 'select *, date(' ~ arrived ~ ') as _arrival_date from ' ~ relation ~ ' where ' ~ inserted_on(arrived, found.ranges),
  }]) }}
{% endmacro %}

{% macro bigquery__list_arrival_files(property) %}{{ return([]) }}{% endmacro %}
