models:
  - name: fct_event_daily
    description: One row per day, event name, platform, browser, app version and host.
    data_tests:
      - reconciles:
          name: event_catalogue_matches_events
          arguments:
            to: ref('int_ga4__daily_counts')
            to_date: event_date
            totals: [["sum(events)", "sum(events)"]]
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
      - name: platform
        data_type: string
        description: '{{ doc("platform") }}'
      - name: browser
        data_type: string
        description: '{{ doc("browser") }}'
      - name: app_version
        data_type: string
        description: '{{ doc("app_version") }}'
      - name: hostname
        data_type: string
        description: The page's host. It, the browser and the version are `(other)` beyond a day's 100 largest segments.
      - name: is_bot
        data_type: boolean
        description: Whether the event itself matches a bot rule.
      - name: is_internal
        data_type: boolean
        description: Whether the event itself matches an internal rule.
      - name: events
        data_type: int64
        description: '{{ doc("events") }}'
      - name: devices
        data_type: int64
        description: The devices that sent it. One device may count in several rows.
      - name: first_seen_at
        data_type: timestamp
        description: When it first came on that day.
      - name: last_seen_at
        data_type: timestamp
        description: When it last came on that day.
