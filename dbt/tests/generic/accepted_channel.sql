{# The accepted values come from the definition that channel() is built from. #}
{% test accepted_channel(model, column_name, also=[]) %}
  select {{ column_name }}, count(*) as failing_rows
  from {{ model }}
  where not {{ is_one_of(column_name, channel_names() + also) }}
  group by {{ column_name }}
{% endtest %}
