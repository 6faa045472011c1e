"""Two properties, one of which has stalled."""

from tests.support.events import page_view, write_shard
from tests.support.orders import ago


def write_day(folder, days_ago, *extra):
    rows = [page_view(f"{ago(days_ago)} 12:00", session=days_ago), *extra]
    return write_shard(folder, ago(days_ago), rows)[0]


def settings(folder):
    """`stalled` got its last shard five days ago."""
    properties = [{"id": "shop"}, {"id": "stalled", "export": folder / "stalled"}]
    return {
        "ga4": {"properties": properties, "schedule": None, "freshness": {"wait_hours": 0}},
        "airflow": {"retries": 1, "retry_delay_seconds": 15},
    }
