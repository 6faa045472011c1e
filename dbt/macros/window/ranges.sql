{# Sets of dates, as lists of [first, last], oldest first. None stands for all dates. #}

{# Goes after a date column. It is made of constants, which both engines prune by. #}
{% macro in_ranges(ranges) %}
  {% if ranges is none %}{{ return(latehits.between_dates('0001-01-01', '9999-12-31')) }}{% endif %}
  {% if ranges | length < 2 %}{{ return(latehits.between_dates(*(ranges[0] if ranges else ['1970-01-02', '1970-01-01']))) }}{% endif %}
  {{ return("in (date '" ~ latehits.days_of(ranges) | join("', date '") ~ "')") }}
{% endmacro %}

{% macro between_dates(start, end) -%} between date '{{ start }}' and date '{{ end }}' {%- endmacro %}

{# `writes` is the predicate, and `start` and `end` are the ends. #}
{% macro window_on(ranges) %}
  {% set ends = [ranges[0][0], ranges[-1][1]] if ranges else ['1970-01-02', '9000-01-01' if ranges is none else '1970-01-01'] %}
  {{ return({'ranges': ranges, 'writes': latehits.in_ranges(ranges), 'start': latehits.as_date(ends[0]), 'end': latehits.as_date(ends[1])}) }}
{% endmacro %}

{% macro widen(ranges, earlier, later) %}
  {% set widened = [] %}
  {% for first, last in ranges %}
    {% do widened.append([latehits.add_days(latehits.as_date(first), -earlier), latehits.add_days(latehits.as_date(last), later)]) %}
  {% endfor %}
  {{ return(widened) }}
{% endmacro %}

{% macro days_of(ranges) %}
  {% set days = [] %}
  {% for first, last in ranges %}
    {% for number in range(latehits.as_date(first).toordinal(), latehits.as_date(last).toordinal() + 1) %}
      {% do days.append(modules.datetime.date.fromordinal(number)) %}
    {% endfor %}
  {% endfor %}
  {{ return(days | unique | sort) }}
{% endmacro %}

{% macro ranges_of(days) %}
  {% set ranges = [] %}
  {% for day in days | map('string') | unique | sort %}
    {% if ranges and latehits.add_days(ranges[-1][1], 1) == latehits.as_date(day) %}
      {% do ranges.append([ranges.pop()[0], latehits.as_date(day)]) %}
    {% else %}
      {% do ranges.append([latehits.as_date(day), latehits.as_date(day)]) %}
    {% endif %}
  {% endfor %}
  {{ return(ranges) }}
{% endmacro %}

{# The dates in the first column of a query. #}
{% macro query_ranges(sql) %}{{ return(latehits.ranges_of(run_query(sql).columns[0].values())) }}{% endmacro %}

{# A predicate for the days of some properties: a mapping from each one's id to its ranges. #}
{% macro in_property_days(days, date_column, property_column='property_id') %}
  {% set each = [] %}
  {% for property_id, ranges in days.items() %}
    {% do each.append('(' ~ property_column ~ ' = ' ~ text(property_id) ~ ' and ' ~ date_column ~ ' ' ~ in_ranges(ranges) ~ ')') %}
  {% endfor %}
  {{ return('(' ~ each | join(' or ') ~ ')' if each else none) }}
{% endmacro %}

{# dbt gives a date as a date, a datetime or text, depending on the adapter. #}
{% macro as_date(value) %}{{ return(modules.datetime.date.fromisoformat((value | string)[:10])) }}{% endmacro %}

{% macro add_days(day, days) %}{{ return(day + modules.datetime.timedelta(days=days)) }}{% endmacro %}

{# The first day of the month after a date's. #}
{% macro next_month(day) %}{{ return(latehits.add_days(latehits.as_date(day).replace(day=1), 31).replace(day=1)) }}{% endmacro %}
