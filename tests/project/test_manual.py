"""The manual's own examples. test_extending.py builds its model, and test_package.py its macros."""

import pkgutil
import re
import runpy
import shlex
from pathlib import Path

import typer
import yaml

from latehits.cli.app import app
from latehits.cli.building import run_reprocess
from latehits.dates import DateRange
from latehits.plan.request import Request
from latehits.settings import Settings, load_settings

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
ORDERS = ROOT / "examples/own_project/dags/orders.py"


def blocks(language, pages=PAGES):
    fence = re.compile(rf"^```{language}\n(.*?)^```", re.DOTALL | re.MULTILINE)
    return [block for page in pages for block in fence.findall(page.read_text())]


def test_each_import_path_is_a_real_module():
    text = "".join(each.read_text() for each in [*PAGES, ORDERS, *ROOT.glob("dags/*.py")])
    paths = set(re.findall(r"`(latehits(?:\.[a-z_]+)+\.[A-Z]\w+)`", text))
    for module, names in re.findall(r"^from (latehits[\w.]*) import (.*)", text, re.MULTILINE):
        paths |= {f"{module}.{name}" for name in names.split(", ")}
    assert {"latehits.pipeline.Pipeline", "latehits.sources.bigquery.TablePartitions"} < paths
    for path in paths:
        assert pkgutil.resolve_name(path).__module__.startswith(path.rpartition(".")[0]), path


def test_each_command_parses():
    command = re.compile(r"^(?:\S*/)?latehits ([a-z][^|>&\n]*)", re.MULTILINE)
    lines = [line for block in blocks("sh") for line in command.findall(block.replace("\\\n", ""))]
    assert len(lines) > 15
    commands = typer.main.get_command(app).commands
    for line in lines:
        name, *arguments = shlex.split(line, comments=True)
        commands[name].make_context(name, arguments)


def test_each_block_of_settings_is_valid(tmp_path):
    (tmp_path / "my_sources.csv").write_text("source,category\nexample,search\n")
    own = [b for b in blocks("yaml") if yaml.safe_load(b).keys() <= Settings.model_fields.keys()]
    assert len(own) > 8
    for block in own:
        given = yaml.safe_load(block)
        if "google_ads" in block or "acme.atomic" in block:  # These go with a block for BigQuery.
            given["bigquery"] = {"project": "my-project"}
        (tmp_path / "latehits.yml").write_text(yaml.dump(given))
        load_settings(tmp_path / "latehits.yml")


def test_the_project_of_ones_own_is_as_shown_and_builds(tmp_path, monkeypatch):
    assert blocks("python") == [ORDERS.read_text()]
    monkeypatch.setenv("ORDERS_DATA", str(tmp_path))
    (tmp_path / "orders_20240131.csv").write_text("order_id,order_date,amount\na,2024-01-31,5\n")
    pipeline = runpy.run_path(ORDERS, run_name="__main__")["pipeline"]
    run_reprocess(pipeline, Request(DateRange.parse("20240131", "20240131")), "", dry_run=False)
    assert pipeline.warehouse.query("select amount from daily_sales") == [{"amount": 5}]


def test_the_product_uses_no_mock():
    sources = list(ROOT.glob("plugins/latehits/**/*.py"))
    assert len(sources) > 100
    assert [each for each in sources if "unittest" in each.read_text()] == []
