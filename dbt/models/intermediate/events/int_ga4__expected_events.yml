models:
  - name: int_ga4__expected_events
    description: One row per property and day, with the events that its weekday usually has.
    columns:
      - name: property_day_key
        description: '{{ doc("property_day_key") }}'
        data_tests: [key: {name: unique_int_ga4__expected_events_property_day_key}]
      - name: property_id
        description: '{{ doc("property_id") }}'
      - name: event_date
        description: '{{ doc("event_date") }}'
      - name: expected_events
        description: The average events on this weekday over the four weeks before, where loaded.
      - name: expected_purchases
        description: The same average of purchase events.
      - name: expected_revenue_usd
        description: The same average of their recorded USD revenue.
