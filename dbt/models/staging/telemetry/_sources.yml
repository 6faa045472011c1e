sources:
  - name: telemetry
    description: Device telemetry. Only stg_telemetry__versions reads it.
    config:
      enabled: "{{ ('telemetry' in var('latehits', {})) | as_bool }}"
    tables:
      - name: records
        description: >-
          One append-only table, in BigQuery or as a folder of Parquet or JSON files.
          The settings telemetry.table and telemetry.folder say where.
