models:
  - name: int_ga4__daily_counts
    description: One row per property and day, with its rows read, dropped and staged.
    columns:
      - name: property_day_key
        description: '{{ doc("property_day_key") }}'
        data_tests: [key: {name: unique_int_ga4__daily_counts_property_day_key}]
      - name: property_id
        description: '{{ doc("property_id") }}'
      - name: event_date
        description: '{{ doc("event_date") }}'
      - name: source_rows
        description: How many rows the shard held when it was read.
      - name: excluded_rows
        description: Rows left out by exclude_events and exclude_hostnames, or set aside.
      - name: set_aside_rows
        description: How many of the excluded rows had no timestamp.
      - name: duplicate_rows
        description: Rows dropped as copies of another.
      - name: events
        description: '{{ doc("events") }}'
      - name: events_without_device
        description: Events with no user_pseudo_id.
      - name: events_without_session
        description: Events with a user_pseudo_id but no ga_session_id.
      - name: views
        description: The page views and screen views.
      - name: purchases
        description: Purchase events, repeats included.
      - name: purchases_without_id
        description: Events named purchase with no transaction id.
      - name: purchases_without_amount
        description: Purchase events with no amount.
      - name: gross_revenue_usd
        description: The USD revenue that the purchase events record, repeats included.
