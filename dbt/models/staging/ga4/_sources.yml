sources:
  - name: ga4
    description: The GA4 and Firebase export. Only stg_ga4__events reads it.
    database: "{{ env_var('LATEHITS_DBT_EXPORT_PROJECT', target.database) }}"
    schema: "{{ env_var('LATEHITS_DBT_EXPORT_DATASET', 'analytics') }}"
    tables:
      - name: events
        identifier: events_*
        description: One shard a day, as a BigQuery table or as files from `bq extract`.
