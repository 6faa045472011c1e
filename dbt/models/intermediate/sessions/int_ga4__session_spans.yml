models:
  - name: int_ga4__session_spans
    description: One row per session and date, saying which events belong to it.
    columns:
      - name: session_key
        description: '{{ doc("session_key") }}'
      - name: property_id
        description: '{{ doc("property_id") }}'
      - name: event_date
        description: '{{ doc("event_date") }}'
      - name: session_date
        description: '{{ doc("session_date") }}'
      - name: is_cut
        description: '{{ doc("is_cut") }}'
      - name: visit_id
        description: '{{ doc("visit_id") }}'
      - name: first_timestamp
        description: '{{ doc("first_timestamp") }}'
      - name: last_timestamp
        description: '{{ doc("last_timestamp") }}'
      - name: earlier_events
        description: '{{ doc("earlier_events") }}'
      - name: earlier_page_views
        description: '{{ doc("earlier_page_views") }}'
      - name: earlier_screen_views
        description: '{{ doc("earlier_screen_views") }}'
      - name: previous_timestamp
        description: '{{ doc("previous_timestamp") }}'
      - name: first_page_view_timestamp
        description: The timestamp of the span's first page view.
      - name: first_screen_view_timestamp
        description: The timestamp of the span's first screen view.
