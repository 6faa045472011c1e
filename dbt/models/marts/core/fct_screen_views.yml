models:
  - name: fct_screen_views
    description: One row per screen view of an app.
    columns:
      - name: event_key
        data_type: string
        description: '{{ doc("event_key") }}'
        data_tests: [key: {name: unique_fct_screen_views_event_key}]
      - name: session_key
        data_type: string
        description: '{{ doc("session_key") }}'
      - name: property_id
        data_type: string
        description: '{{ doc("property_id") }}'
      - name: event_date
        data_type: date
        description: '{{ doc("event_date") }}'
      - name: user_pseudo_id
        data_type: string
        description: '{{ doc("user_pseudo_id") }}'
      - name: event_at
        data_type: timestamp
        description: '{{ doc("event_at") }}'
      - name: screen_name
        data_type: string
        description: '{{ doc("screen_name") }}'
      - name: screen_class
        data_type: string
        description: '{{ doc("screen_class") }}'
      - name: platform
        data_type: string
        description: '{{ doc("platform") }}'
      - name: app_version
        data_type: string
        description: '{{ doc("app_version") }}'
      - name: view_number
        data_type: int64
        description: '{{ doc("view_number") }}'
      - name: is_entrance
        data_type: boolean
        description: '{{ doc("is_entrance") }}'
      - name: is_exit
        data_type: boolean
        description: '{{ doc("is_exit") }}'
      - name: time_on_screen_seconds
        data_type: float64
        description: Seconds to the session's next screen view. Null for the exit.
      - name: is_bot
        data_type: boolean
        description: '{{ doc("is_bot") }}'
      - name: is_internal
        data_type: boolean
        description: '{{ doc("is_internal") }}'
