"""`latehits docs`: dbt's documentation and lineage site, as one static page."""

import shutil
import tempfile
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from latehits.cli.console import say, working
from latehits.cli.dbt_command import invoke
from latehits.cli.files import writing
from latehits.cli.options import Target
from latehits.dates import ONE_DAY
from latehits.facts import Load
from latehits.run.plan_var import vars_without_data
from latehits.warehouses.duckdb import DuckDBWarehouse


def write_docs(target: Target, output: Path) -> None:
    pipeline = target.compiled_pipeline()
    arguments, loads = ["docs", "generate", "--static", "--quiet"], pipeline.ledger.read(Load)
    day = max((each.day for each in loads), default=datetime.now(UTC).date() - ONE_DAY)
    # So the SQL holds no row of a feed and no path, and compiling it costs nothing.
    run_vars = vars_without_data(pipeline.project.graph(), day)
    with tempfile.TemporaryDirectory() as scratch:
        if not loads:
            arguments.append("--empty-catalog")
            if isinstance(own := pipeline.warehouse, DuckDBWarehouse):  # dbt would create the file.
                pipeline = replace(
                    pipeline, warehouse=DuckDBWarehouse(Path(scratch, own.path.name))
                )
        with working("Writing the documentation"):
            invoke(pipeline, arguments, Path(scratch), run_vars)
        with writing(output / "index.html") as page:
            shutil.copyfile(Path(scratch, "static_index.html"), page)
    say(f"Wrote the documentation. Open {page.resolve().as_uri()}", "green")
