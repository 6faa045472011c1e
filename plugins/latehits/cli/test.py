"""`latehits test`: the unit tests, in an empty DuckDB file of their own."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from latehits.builtin.pipelines import bundled_project
from latehits.cli.console import say, working
from latehits.cli.options import Target, compile_if_outdated
from latehits.errors import LatehitsError
from latehits.run.unit_tests import prepare_inputs, run_unit_tests, unit_tests_of
from latehits.warehouses.duckdb import DuckDBWarehouse


def run_tests(target: Target, select: Sequence[str]) -> None:
    settings = target.settings.model_copy(update={"bigquery": None})
    with tempfile.TemporaryDirectory(prefix="latehits-test-") as scratch:
        # Under the warehouse's name, so that one compiled copy serves both.
        warehouse = DuckDBWarehouse(Path(scratch, settings.duckdb.path.name))
        project = bundled_project(settings, warehouse)
        compile_if_outdated(project)
        if not (tests := unit_tests_of(project, select)):
            of = f" of {', '.join(select)}" if select else ""
            say(f"There is no unit test{of}. Add `unit_tests:` to a .yml in custom_models.")
            return
        with working("Making empty tables for the tests' inputs"):
            prepare_inputs(project, warehouse, tests)
        if not run_unit_tests(project, warehouse, tests, Path(scratch, "target")):
            raise LatehitsError("Not every unit test passed. The output above says why.")
    say(f"{len(tests)} unit test(s) passed.", "green")
