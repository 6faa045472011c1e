models:
  - name: stg_telemetry__records
    description: One row per record, at its newest version that was not set aside.
    columns:
      - name: primary_key
        description: '{{ doc("telemetry_primary_key") }}'
        data_tests: [unique, not_null]
      - name: version
        description: '{{ doc("telemetry_version") }}'
      - name: device_id
        description: '{{ doc("telemetry_device_id") }}'
      - name: datatype
        description: '{{ doc("telemetry_datatype") }}'
      - name: data
        description: '{{ doc("telemetry_data") }}'
      - name: is_malformed
        description: '{{ doc("telemetry_is_malformed") }}'
      - name: created_at
        description: '{{ doc("telemetry_created_at") }}'
      - name: created_date
        description: '{{ doc("telemetry_created_date") }}'
      - name: inserted_at
        description: '{{ doc("telemetry_inserted_at") }}'
      - name: inserted_date
        description: '{{ doc("telemetry_inserted_date") }}'
      - name: row_hash
        description: '{{ doc("telemetry_row_hash") }}'
      - name: locator
        description: A hash of the key and the created date in one number, by which a correction finds its record.
