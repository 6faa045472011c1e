models:
  - name: fct_pageviews
    description: One row per page view.
    columns:
      - name: event_key
        data_type: string
        description: '{{ doc("event_key") }}'
        data_tests: [key: {name: unique_fct_pageviews_event_key}]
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
      - name: page_hostname
        data_type: string
        description: '{{ doc("page_hostname") }}'
      - name: page_path
        data_type: string
        description: '{{ doc("page_path") }}'
      - name: page_location
        data_type: string
        description: '{{ doc("page_location") }}'
      - name: page_title
        data_type: string
        description: '{{ doc("page_title") }}'
      - name: page_referrer
        data_type: string
        description: '{{ doc("page_referrer") }}'
      - name: view_number
        data_type: int64
        description: '{{ doc("view_number") }}'
      - name: is_entrance
        data_type: boolean
        description: '{{ doc("is_entrance") }}'
      - name: is_exit
        data_type: boolean
        description: '{{ doc("is_exit") }}'
      - name: time_on_page_seconds
        data_type: float64
        description: Seconds to the session's next page view. Null for the exit.
      - name: channel
        data_type: string
        description: '{{ doc("channel") }}'
      - name: is_bot
        data_type: boolean
        description: '{{ doc("is_bot") }}'
      - name: is_internal
        data_type: boolean
        description: '{{ doc("is_internal") }}'
