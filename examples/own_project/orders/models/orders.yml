models:
  - name: orders
    columns:
      - name: order_id
        data_tests: [unique]
