select order_date, sum(amount) as amount
from {{ ref('orders') }}
where order_date between '{{ var("start_date") }}' and '{{ var("end_date") }}'
group by order_date
