# latehits sets these variables from latehits.yml. To run dbt by hand, set them yourself.
latehits:
  target: "{{ env_var('LATEHITS_DBT_TARGET', 'duckdb') }}"
  outputs:
    duckdb:
      type: duckdb
      path: "{{ env_var('LATEHITS_WAREHOUSE', 'latehits.duckdb') }}"
      threads: 1
      config_options:
        autoinstall_known_extensions: false
        memory_limit: "{{ env_var('LATEHITS_DBT_MEMORY_LIMIT', '3GB') }}"
        preserve_insertion_order: false
        TimeZone: UTC
        # As BigQuery sorts.
        default_null_order: nulls_first_on_asc_last_on_desc
    bigquery:
      type: bigquery
      project: "{{ env_var('LATEHITS_DBT_PROJECT', 'unset') }}"
      dataset: "{{ env_var('LATEHITS_DBT_DATASET', 'latehits') }}"
      location: "{{ env_var('LATEHITS_DBT_LOCATION', 'US') }}"
      threads: 4
      maximum_bytes_billed: "{{ env_var('LATEHITS_DBT_MAXIMUM_BYTES_BILLED', '0') | as_number }}"
      job_execution_timeout_seconds: "{{ env_var('LATEHITS_DBT_JOB_TIMEOUT_SECONDS', '3600') | as_number }}"
      # oauth is Google's default credentials. The other methods each read their own lines below.
      method: "{{ env_var('LATEHITS_DBT_AUTH_METHOD', 'oauth') }}"
      impersonate_service_account: "{{ env_var('LATEHITS_DBT_IMPERSONATE', '') }}"
      keyfile: "{{ env_var('LATEHITS_DBT_KEY_FILE', '') }}"
      keyfile_json:
        client_email: "{{ env_var('LATEHITS_DBT_CLIENT_EMAIL', '') }}"
        token_uri: "{{ env_var('LATEHITS_DBT_TOKEN_URI', '') }}"
        # dbt keeps variables with this prefix out of its logs and files.
        private_key: "{{ env_var('DBT_ENV_SECRET_LATEHITS_PRIVATE_KEY', '') }}"
      token: "{{ env_var('DBT_ENV_SECRET_LATEHITS_TOKEN', '') }}"
