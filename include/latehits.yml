# yaml-language-server: $schema=latehits.schema.json
#
# The settings of latehits. Values that are commented out show the default, or an example.
# Relative paths start at this file's folder. Run `latehits compile` after a change.
# docs/settings.md lists every key.

# The warehouse is this DuckDB file, unless there is a `bigquery` block.
duckdb:
  path: latehits.duckdb
  # memory_limit: 3GB

# bigquery:
#   project: my-project
#   dataset: latehits
#   location: US
#   export_dataset: analytics_123456789
#   export_project: my-project
#   connection: google_cloud_default
#   maximum_bytes_billed: 1000000000000
#   job_timeout_seconds: 3600

# Keeps the ledger and the tests' failing rows out of the marts' schema. Choose before the first load.
# separate_ops_schema: true

ga4:
  # On DuckDB, the folder of events_YYYYMMDD files from `bq extract`.
  export: export

  # The id is part of every key, so choose it before the first load.
  properties:
    - id: default
      timezone: UTC
      # start_date: 2024-01-01
      # format: snowplow

  # schedule: "0 6 * * *"
  # intraday_schedule: "30 * * * *"
  # lookback_days: 3
  # auto_reprocess_max_days: 90
  # freshness: {wait_hours: 14, warn_after_hours: 24, page_after_hours: 48}

  # The keys from here on shape the tables. After a change, earlier days are stale until you
  # reprocess them; `latehits status` gives the command.
  # currency: USD
  # rates: eurofxref-hist.csv
  # conversion_events: [purchase, sign_up, generate_lead]
  # own_domains: [example.com]
  # payment_providers: {add: [pay.example]}
  # last_non_direct_days: 30
  # look_back_days: 90
  # look_ahead_days: 10
  # repeat_days: 90
  # exclude_events: [scroll]
  # exclude_hostnames: [localhost]
  # channel_rules:
  #   - {channel: Newsletter, when: {source: "weekly|monthly", medium: email}}
  # custom_columns:
  #   - {name: author, scope: event, type: string}
  # funnels:
  #   - {name: checkout, steps: [view_item, add_to_cart, begin_checkout, purchase]}
  # attribution: {days: 30, half_life_days: 7, credit_direct: false}
  # spend: [{file: spend.csv, source: facebook, medium: paid_social}]
  # marts: {cohorts: false, user_exports: true}
  # source_categories: {file: source_categories.csv, replace: false}

  # test_levels: {session_without_start: page}

# With this block, the telemetry pipeline exists. See docs/telemetry.md.
# `latehits init --pipeline telemetry` adds its DAG file.
# telemetry:
#   # On DuckDB, a folder of Parquet or JSON files. On BigQuery, a table partitioned on inserted_at.
#   folder: telemetry
#   table: my-project.devices.records
#   start_date: 2024-01-01
#   lookback_days: 0
#   # The keys from here on shape the tables.
#   columns: {primary_key: id, inserted_at: received_at}
#   created_at_unit: seconds
#   max_days_late: 3650
#   max_days_early: 1
#   append_only: false
#   metrics:
#     - {name: battery_pct, type: int}
#     - {name: celsius, path: air.temperature, type: float}

# A folder of your own, laid out as a dbt project: models, macros, tests, seeds and packages.
# custom_models: models
# Whether to build fct_content_events, the example that ships with latehits.
# example_model: true

# Where dbt is installed, if not beside latehits. See docs/production.md.
# dbt: {venv: /opt/dbt}

# The Airflow connections that alerts go to. With none, they go to the log.
# alerts:
#   pagerduty_connection: latehits_pagerduty
#   slack_connection: latehits_slack
#   heartbeat_connection: latehits_heartbeat

# airflow: {owner: analytics, retries: 2, retry_delay_seconds: 300, run_timeout_hours: 12}
