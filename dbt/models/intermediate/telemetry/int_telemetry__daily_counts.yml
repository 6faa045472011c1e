models:
  - name: int_telemetry__daily_counts
    description: One row per inserted day, with its rows read, dropped and staged.
    columns:
      - name: property_id
        description: Always default, which is what the ledger calls the one telemetry source.
      - name: inserted_date
        description: '{{ doc("telemetry_inserted_date") }}'
        data_tests: [unique, not_null]
      - name: source_rows
        description: How many rows the day held when it was read.
      - name: duplicate_rows
        description: Rows that repeat the key and version of another row of the same day.
      - name: excluded_rows
        description: Rows set aside, for any reason.
      - name: absurd_date_rows
        description: Rows set aside because created_at is missing, or too far from inserted_at.
      - name: versions
        description: Rows that are neither duplicates nor set aside.
      - name: malformed_payloads
        description: Those of the versions whose payload is not JSON.
