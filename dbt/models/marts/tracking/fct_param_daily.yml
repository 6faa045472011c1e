models:
  - name: fct_param_daily
    description: One row per day, event name and param. It holds no values.
    columns:
      - name: property_id
        data_type: string
        description: '{{ doc("property_id") }}'
      - name: event_date
        data_type: date
        description: '{{ doc("event_date") }}'
      - name: event_name
        data_type: string
        description: The event's name, cut to 100 characters. `(other)` stands for those beyond a day's 500 commonest.
        data_tests: [not_null]
      - name: param
        data_type: string
        description: The param's key. `(other)` stands for those beyond the event's 100 commonest of the day.
      - name: events
        data_type: int64
        description: How often the event has the key.
      - name: filled_events
        data_type: int64
        description: Those in which it has a value other than a placeholder such as `undefined`.
      - name: string_events
        data_type: int64
        description: Those in which it is text.
      - name: int_events
        data_type: int64
        description: Those in which it is a whole number.
      - name: float_events
        data_type: int64
        description: Those in which it is another number.
      - name: first_seen_at
        data_type: timestamp
        description: When it first came on that day.
      - name: last_seen_at
        data_type: timestamp
        description: When it last came on that day.
