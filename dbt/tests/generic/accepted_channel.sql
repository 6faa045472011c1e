{# The accepted values come from the definition that channel() is built from. Use it only where
   every written row was just given its channel: models with a longer reach also rewrite stale days,
   which may hold the name of a rule that is gone, and would block every run. #}
{% test accepted_channel(model, column_name) %}
  select {{ column_name }}, count(*) as failing_rows
  from {{ model }}
  where not {{ is_one_of(column_name, channel_names()) }}
  group by {{ column_name }}
{% endtest %}
