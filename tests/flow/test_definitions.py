"""What makes a day stale, and how `status` says so."""

import pytest

from latehits.cli.building import run_reprocess
from latehits.dates import DateRange
from latehits.plan.request import Request
from latehits.run.status import status_of
from tests.support.orders import EXAMPLE, Orders, ago

PROJECT = (EXAMPLE / "orders/dbt_project.yml").read_text()
FILES = {
    "models/inlined.sql": "{{ config(materialized='ephemeral') }} from {{ ref('orders') }}",
    "models/viewed.sql": "{{ config(materialized='view') }} from {{ ref('inlined') }}",
    "seeds/rates.csv": "rate\n2\n",
    "macros/fee.sql": "{% macro fee() %}{{ var('fee') }}{% endmacro %}",
    "models/daily_sales.sql": """select order_date, sum(amount * rate) + {{ fee() }} as amount
        from {{ ref('viewed') }}, {{ ref('rates') }} group by 1""",
    "models/extra.sql": "from {{ ref('orders') }}",
    "dbt_project.yml": PROJECT + "\nvars: {fee: 1}\n",
}


@pytest.fixture(scope="module")
def orders(tmp_path_factory):
    orders = Orders(tmp_path_factory.mktemp("orders"))
    orders.write(1, 10)
    run_reprocess(orders.pipeline(FILES), Request(DateRange(ago(1), ago(1))), "", dry_run=False)
    assert orders.sales() == {1: 21}
    assert status_of(orders.pipeline(FILES)).is_up_to_date
    return orders


@pytest.mark.parametrize(
    ("file", "old", "new", "said"),
    [
        ("models/inlined.sql", "from", "select distinct * from", None),
        ("models/viewed.sql", "from", "select distinct * from", None),
        ("seeds/rates.csv", "2", "3", None),
        ("dbt_project.yml", "fee: 1", "fee: 5", "The var fee has changed from 1 to 5."),
    ],
)
def test_all_that_can_change_a_models_rows_makes_it_stale(orders, file, old, new, said):
    status = status_of(orders.pipeline(FILES | {file: FILES[file].replace(old, new)}))
    assert status.changes == [said or f"The file {file} has changed."]
    assert status.state.stale["daily_sales"].keys() == {ago(1)}
    assert not status.state.stale["orders"]
    assert not status.is_up_to_date


def test_the_table_of_a_model_that_is_gone_is_named(orders):
    files = {name: text for name, text in FILES.items() if name != "models/extra.sql"}
    assert status_of(orders.pipeline(files)).state.orphans == [("main", "extra")]
