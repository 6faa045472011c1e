models:
  - name: int_tracking__counts
    description: One row per day, segment, event name, param and type.
    columns:
      - name: property_id
        description: '{{ doc("property_id") }}'
      - name: event_date
        description: '{{ doc("event_date") }}'
      - name: is_bot
        description: Whether the event itself matches a bot rule.
      - name: is_internal
        description: Whether the event itself matches an internal rule.
      - name: event_name
        description: The event's name, cut to 100 characters. `(other)` stands for those beyond a day's 500 commonest.
      - name: platform
        description: '{{ doc("platform") }}'
      - name: browser
        description: '{{ doc("browser") }}'
      - name: app_version
        description: '{{ doc("app_version") }}'
      - name: hostname
        description: The page's host. It, the browser and the version are `(other)` beyond a day's 100 largest segments.
      - name: param
        description: Empty where the row is about the event itself.
      - name: param_type
        description: string, int, float, empty, or ecommerce for a field of the order.
      - name: events
        description: '{{ doc("events") }}'
      - name: devices
        description: The devices that sent it. One device may count in several rows.
      - name: first_seen_at
        description: When it first came on that day.
      - name: last_seen_at
        description: When it last came on that day.
