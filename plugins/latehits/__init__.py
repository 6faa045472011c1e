"""Airflow DAGs that turn the GA4 export and device telemetry into marts that equal a rebuild."""

import os

# dbt and Cosmos report usage unless this is set before they are imported.
os.environ.setdefault("DO_NOT_TRACK", "1")
