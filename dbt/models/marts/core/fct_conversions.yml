models:
  - name: fct_conversions
    description: One row per conversion event.
    columns:
      - name: event_key
        data_type: string
        description: '{{ doc("event_key") }}'
        data_tests: [key: {name: unique_fct_conversions_event_key}]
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
      - name: event_name
        data_type: string
        description: '{{ doc("event_name") }}'
      - name: event_at
        data_type: timestamp
        description: '{{ doc("event_at") }}'
      - name: event_value
        data_type: float64
        description: '{{ doc("event_value") }}'
      - name: event_value_usd
        data_type: float64
        description: '{{ doc("event_value_usd") }}'
      - name: page_path
        data_type: string
        description: '{{ doc("page_path") }}'
      - name: source
        data_type: string
        description: '{{ doc("source") }}'
      - name: medium
        data_type: string
        description: '{{ doc("medium") }}'
      - name: campaign
        data_type: string
        description: '{{ doc("campaign") }}'
      - name: channel
        data_type: string
        description: '{{ doc("channel") }}'
      - name: is_bot
        data_type: boolean
        description: '{{ doc("is_bot") }}'
      - name: is_internal
        data_type: boolean
        description: '{{ doc("is_internal") }}'
