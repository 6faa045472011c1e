{# Use it only where every written row was just given its channel: models with a longer reach also rewrite
   stale days, which may hold the name of a rule that is gone, and would block every run. #}
{% test accepted_channel(model, column_name) %}
  select {{ column_name }}, count(*) as failing_rows
  from {{ model }}
  where {{ column_name }} not in (
      'Direct', 'Cross-network', 'Paid Shopping', 'Paid Search', 'Paid Social', 'Paid Video', 'Display', 'Paid Other',
      'Organic Shopping', 'Organic Social', 'Organic Video', 'Organic Search', 'AI Assistant', 'Referral', 'Email',
      'Affiliates', 'Audio', 'SMS', 'Mobile Push Notifications', 'Unassigned'
    )
    and not {{ is_one_of(column_name, setting('channel_rules') | map(attribute='channel') | list) }}
  group by {{ column_name }}
{% endtest %}
