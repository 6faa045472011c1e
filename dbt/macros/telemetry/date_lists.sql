{% macro in_dates(dates) -%}
  in ({% for day in dates | unique | sort %}date '{{ day }}'{{ ', ' if not loop.last }}{% endfor %})
{%- endmacro %}

{# The dates, each with the `earlier` days before it and the `later` days after it. #}
{% macro widen(dates, earlier, later) %}
  {% set widened = [] %}
  {% for day in dates %}
    {% for offset in range(-earlier, later + 1) %}
      {% do widened.append(day + modules.datetime.timedelta(days=offset)) %}
    {% endfor %}
  {% endfor %}
  {{ return(widened | unique | list) }}
{% endmacro %}

{# The first column of a query. #}
{% macro query_dates(sql) %}
  {% set dates = [] %}
  {% for row in run_query(sql) %}{% do dates.append(as_date(row[0])) %}{% endfor %}
  {{ return(dates) }}
{% endmacro %}

{# dbt gives a date as a date, a datetime or text, depending on the adapter. #}
{% macro as_date(value) %}{{ return(modules.datetime.date.fromisoformat((value | string)[:10])) }}{% endmacro %}
