import gc
import os
import tempfile

import pytest

# Jinja and dbt make so many small objects that at the usual pace, collecting is slow.
gc.set_threshold(200_000, 10, 10)

# Before anything imports Airflow or Google's client: no test may read this machine's own
# configuration, write to ~/airflow or look for cloud credentials.
for name in list(os.environ):
    is_ours = name.startswith("LATEHITS_") and not name.startswith(
        ("LATEHITS_REAL", "LATEHITS_LIVE")
    )
    if is_ours or name.startswith("AIRFLOW"):
        del os.environ[name]
_airflow_home = tempfile.TemporaryDirectory(prefix="latehits-airflow-")
os.environ.update(
    AIRFLOW_HOME=_airflow_home.name,
    AIRFLOW__CORE__LOAD_EXAMPLES="false",
    DO_NOT_TRACK="1",
    NO_GCE_CHECK="true",
)

# Short folders come last, so that both workers end together.
LONGEST_FIRST = [
    "cli", "bigquery", "project", "marts", "erase_and_preview", "promise", "models", "release",
    "telemetry", "flow", "formats",
]  # fmt: skip


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The tests of a folder share their builds, so one worker runs them all."""
    ranks = {folder: rank for rank, folder in enumerate(LONGEST_FIRST)}
    items.sort(key=lambda item: ranks.get(item.path.parent.name, len(ranks)))
    for item in items:
        if not (item.get_closest_marker("slow") or item.get_closest_marker("xdist_group")):
            item.add_marker(pytest.mark.xdist_group(item.path.parent.name))
