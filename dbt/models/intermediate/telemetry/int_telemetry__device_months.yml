models:
  - name: int_telemetry__device_months
    description: One row per device and month. Each of telemetry.metrics adds last_<name>.
    columns:
      - name: device_id
        description: '{{ doc("telemetry_device_id") }}'
      - name: created_month
        description: The first day of the month in which the records were made.
      - name: first_seen_date
        description: The created date of the device's first record of the month.
      - name: last_seen_date
        description: The created date of the device's latest record of the month.
      - name: active_days
        description: The number of dates on which the device made a record.
      - name: records
        description: The number of records, each counted once at its newest version.
