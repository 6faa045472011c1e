models:
  - name: int_ga4__attribution
    description: One row per session, with its last non-direct touch.
    columns:
      - name: session_key
        description: '{{ doc("session_key") }}'
        data_tests: [key: {name: unique_int_ga4__attribution_session_key}]
      - name: property_id
        description: '{{ doc("property_id") }}'
      - name: session_date
        description: '{{ doc("session_date") }}'
      - name: last_non_direct_source
        description: '{{ doc("last_non_direct_source") }}'
      - name: last_non_direct_medium
        description: '{{ doc("last_non_direct_medium") }}'
      - name: last_non_direct_campaign
        description: '{{ doc("last_non_direct_campaign") }}'
      - name: last_non_direct_channel
        description: '{{ doc("last_non_direct_channel") }}'
