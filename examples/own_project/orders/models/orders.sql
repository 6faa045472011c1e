select order_id, order_date, amount
from read_csv(
    '{{ env_var("ORDERS_DATA") }}/orders_*.csv',
    columns = {'order_id': 'text', 'order_date': 'date', 'amount': 'int'},
    header = true
)
where order_date between '{{ var("start_date") }}' and '{{ var("end_date") }}'
