"""The Airflow DAGs orders_daily and orders_reprocess. At each deploy, run this file to compile."""

import os
from pathlib import Path

from latehits.airflow.dags import pipeline_dags
from latehits.pipeline import Pipeline
from latehits.project.dbt_project import DbtProject
from latehits.sources.files import DatedFiles
from latehits.timeline import Property
from latehits.warehouses.duckdb import DuckDBWarehouse

data = Path(os.environ["ORDERS_DATA"])
project = DbtProject(folder=Path(__file__).parents[1] / "orders", compiled_dir=data / "compiled")
pipeline = Pipeline(
    name="orders",
    properties=[Property(DatedFiles(data, r"orders_(?P<day>\d{8})\.csv"))],
    project=project,
    warehouse=DuckDBWarehouse(data / "orders.duckdb"),
)

if __name__ == "__main__":
    project.compile()
else:
    pipeline_dags(pipeline)
