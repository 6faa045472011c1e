sources:
  - name: ga4
    description: The GA4 and Firebase export. Only base_ga4__rows reads its columns.
    database: "{{ env_var('LATEHITS_DBT_EXPORT_PROJECT', target.database) }}"
    schema: "{{ env_var('LATEHITS_DBT_EXPORT_DATASET', 'analytics') }}"
    tables:
      - name: events
        identifier: events_*
        description: One shard a day, as a BigQuery table or as files from `bq extract`.
        config:
          loaded_at_query: "{{ ga4_newest_event() }}"
          # Just before a daily shard lands, the newest event is about 36 hours old.
          freshness:
            warn_after: {count: 48, period: hour}
            error_after: {count: 72, period: hour}
