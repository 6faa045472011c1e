models:
  - name: fct_tracking_breaks
    description: One row per day and broken event, param or segment, without bots and internal traffic.
    columns:
      - name: property_id
        data_type: string
        description: '{{ doc("property_id") }}'
      - name: event_date
        data_type: date
        description: '{{ doc("event_date") }}'
      - name: event_name
        data_type: string
        description: Empty where the row is about all of a segment's visitors.
        data_tests: [not_null]
      - name: param
        data_type: string
        description: Empty where the row is about the event itself.
      - name: param_type
        data_type: string
        description: string, number, or ecommerce for a field of the order. Empty for an event.
      - name: kind
        data_type: string
        description: vanished, renamed, retyped or off_plan.
      - name: dimension
        data_type: string
        description: What the segment is a value of. One of all, platform, browser, app_version and hostname.
      - name: platform
        data_type: string
        description: The platform of a browser or a version.
      - name: segment
        data_type: string
        description: The platform, browser, version or host. Empty for the whole property.
      - name: events
        data_type: int64
        description: How many came.
      - name: out_of
        data_type: int64
        description: For a param, its event's rows. Otherwise the visitors.
      - name: expected_events
        data_type: float64
        description: What its usual share of `out_of` comes to.
      - name: new_name
        data_type: string
        description: The name that has taken its place.
      - name: new_type
        data_type: string
        description: The type that has taken its place.
      - name: new_events
        data_type: int64
        description: How often that came.
      - name: score
        data_type: float64
        description: How unlikely the day is by chance, as a log-likelihood ratio, or `new_events` if that is more.
      - name: is_urgent
        data_type: boolean
        description: Whether it breaks a purchase or another conversion, and so pages.
