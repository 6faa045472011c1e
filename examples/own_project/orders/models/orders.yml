models:
  - name: orders
    columns:
      - name: order_id
        data_tests:
          # Only the days of the run, or one bad day would block every other.
          - unique:
              config:
                where: "order_date between '{{ var('start_date') }}' and '{{ var('end_date') }}'"
