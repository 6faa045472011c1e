models:
  - name: fct_device_daily
    description: >-
      One row per device and created date. Each of telemetry.metrics adds last_<name>,
      and a numeric one adds min_<name>, max_<name> and avg_<name> too.
    columns:
      - name: device_day_key
        data_type: string
        description: The device and the date.
        data_tests: [unique, not_null]
      - name: device_id
        data_type: string
        description: '{{ doc("telemetry_device_id") }}'
        data_tests: [not_null]
      - name: created_date
        data_type: date
        description: '{{ doc("telemetry_created_date") }}'
      - name: records
        data_type: int64
        description: The number of records, each counted once at its newest version.
      - name: malformed_records
        data_type: int64
        description: The number of records whose payload is not JSON.
      - name: first_record_at
        data_type: timestamp
        description: When the day's first record was made, in UTC.
      - name: last_record_at
        data_type: timestamp
        description: When the day's last record was made, in UTC.
