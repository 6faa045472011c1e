models:
  - name: dim_devices
    description: One row per device that has a record. Each of telemetry.metrics adds last_<name>.
    config: {meta: {may_be_view: true}}
    columns:
      - name: device_id
        data_type: string
        description: '{{ doc("telemetry_device_id") }}'
      - name: first_seen_date
        data_type: date
        description: The created date of the device's first record.
      - name: last_seen_date
        data_type: date
        description: The created date of the device's latest record.
      - name: active_days
        data_type: int64
        description: The number of dates on which the device made a record.
      - name: records
        data_type: int64
        description: The number of records, each counted once at its newest version.
