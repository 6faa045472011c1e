"""The small example project as a pipeline. It builds in a second, so the flow's tests use it."""

import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path

from latehits.pipeline import Pipeline
from latehits.project.dbt_project import DbtProject
from latehits.settings import PipelineSettings
from latehits.sources.files import DatedFiles
from latehits.timeline import Property
from latehits.warehouses.duckdb import DuckDBWarehouse

EXAMPLE = Path(__file__).parents[2] / "examples/own_project"
TODAY = datetime.now(UTC).date()


def ago(days):
    return TODAY - timedelta(days=days)


class Orders:
    def __init__(self, folder):
        self.folder = folder
        self.warehouse = DuckDBWarehouse(folder / "orders.duckdb", wait_seconds=120)

    def file(self, days_ago):
        return self.folder / f"orders_{ago(days_ago):%Y%m%d}.csv"

    def write(self, days_ago, *amounts, order_id=None):
        rows = [
            f"{order_id or f'{days_ago}-{number}'},{ago(days_ago)},{amount}"
            for number, amount in enumerate(amounts)
        ]
        self.file(days_ago).write_text("\n".join(["order_id,order_date,amount", *rows]))

    def sales(self):
        """Each day's amount, by days ago."""
        rows = self.warehouse.query("select * from daily_sales")
        return {(TODAY - row["order_date"]).days: row["amount"] for row in rows}

    def pipeline(self, files=None, **settings):
        """`files` are added to the dbt project, by relative name."""
        folder = self.folder / "project"
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(EXAMPLE / "orders", folder)
        for name, text in (files or {}).items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text)
        project = DbtProject(
            folder=folder,
            compiled_dir=self.folder / "compiled",
            env={"ORDERS_DATA": str(self.folder)},
        )
        project.compile()
        return Pipeline(
            name="orders",
            properties=[Property(DatedFiles(self.folder, r"orders_(?P<day>\d{8})\.csv"))],
            project=project,
            warehouse=self.warehouse,
            settings=PipelineSettings(**settings),
        )
