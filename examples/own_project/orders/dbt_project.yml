name: orders
profile: orders

models:
  orders:
    +materialized: incremental
    +incremental_strategy: append
    # Each model replaces the days of the run, in one transaction.
    +pre_hook: >-
      {% if is_incremental() %}
      delete from {{ this }} where order_date between '{{ var("start_date") }}' and '{{ var("end_date") }}'
      {% endif %}
