orders:
  target: local
  outputs:
    local:
      type: duckdb
      path: "{{ env_var('ORDERS_DATA') }}/orders.duckdb"
      config_options: {autoinstall_known_extensions: false}
