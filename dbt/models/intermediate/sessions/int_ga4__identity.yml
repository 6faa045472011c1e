models:
  - name: int_ga4__identity
    description: One row per session, with the user that it is stitched to.
    columns:
      - name: session_key
        description: '{{ doc("session_key") }}'
        data_tests: [key: {name: unique_int_ga4__identity_session_key}]
      - name: property_id
        description: '{{ doc("property_id") }}'
      - name: session_date
        description: '{{ doc("session_date") }}'
      - name: stitched_user_id
        description: '{{ doc("stitched_user_id") }}'
      - name: stitched_by
        description: '{{ doc("stitched_by") }}'
