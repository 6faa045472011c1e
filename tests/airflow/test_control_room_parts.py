"""What the control room is made of, without a scheduler."""

import json
import runpy
import time
from random import Random

from starlette.testclient import TestClient

from latehits.airflow.control_room.leaving import leave_state
from latehits.cli.bundle import _copy_plugin
from latehits.plan.request import Request
from latehits.report.grid import rows_of
from latehits.report.operations import RUNBOOK
from latehits.resources import resource
from tests.cli.browser import opened
from tests.promise.memory.history import DAYS, History, day


def test_a_bundles_plugin_serves_the_page_and_a_runbook_entry_for_each_cause(tmp_path):
    _copy_plugin(folder := tmp_path / "plugins/room")
    [mounted] = runpy.run_path(folder / "plugin.py")["ControlRoom"].fastapi_apps
    client = TestClient(mounted["app"])
    names = ["index.html", "room.js", "room.css", "api.js", "operations.js", "operations.css"]
    assert {client.get(f"/{each}").status_code for each in names} == {200}
    headings = client.get("/runbook.json").json()
    for start in [*RUNBOOK.values(), "Warnings"]:
        assert len([each for each in headings if each.startswith(start)]) == 1


def test_a_fault_in_leaving_the_state_stops_no_task(caplog):
    leave_state({}, lambda: 1 / 0)
    assert "keeps its older state" in caplog.text


def test_each_cell_has_its_own_state_and_the_run_that_wrote_it():
    history = History(Random(1), days=0)
    for name in history.exports:
        for number in range(DAYS - 1):
            history.write(name, day(number))
    (first := history.run(Request(kind="daily"))).carry_out()
    history.write("eu", day(4))
    (second := history.run(Request(kind="daily"))).carry_out()
    history.project.change("pages", edition=1)
    history.write("us", day(0))

    rows = dict(rows_of(history.pipeline().state(), [day(n) for n in range(DAYS)]))
    assert [cell.state for cell in rows["sessions"]] == [
        "outstanding", *["up to date"] * 7, "provisional", "missing",
    ]  # fmt: skip
    assert {cell.state for cell in rows["pages"][1:-1]} == {"stale"}
    runs = {first.caller.id: 1, second.caller.id: 2}
    assert [runs[cell.run_id] for cell in rows["sessions"][1:8]] == [1, 1, 2, 2, 2, 1, 1]
    assert {runs[cell.run_id] for cell in rows["users"]} == {2}


def test_three_years_draw_quickly_and_one_failed_day_stays_in_sight(tmp_path):
    """Each day has a run of its own, as after three years of daily runs."""
    texts = ["up to date", "failed", "why", *(f"run {number}" for number in range(1096))]
    stretches = [[1, int(number == 500), 2, 3 + number] for number in range(1096)]
    models = [{"name": f"model {number}", "stretches": stretches} for number in range(40)]
    grid = {
        "first_day": "2024-01-01",
        "days": 1096,
        "texts": texts,
        "sources": [],
        "models": models,
    }
    css, js = (
        resource(f"plugins/latehits/report/operations.{e}").read_text() for e in ("css", "js")
    )
    (file := tmp_path / "grid.html").write_text(
        f"<style>{css}</style><body><script type=module>{js}; const data = {json.dumps(grid)};"
        "window.draw = () => document.body.appendChild(grid(data)).offsetHeight</script>"
    )
    with opened(file) as seen:
        started = time.monotonic()
        seen.page.evaluate("draw()")
        assert time.monotonic() - started < 2
        box = seen.page.locator(".strip .failed").first.bounding_box()
        assert box["width"] >= 3
        seen.page.mouse.move(box["x"] + 0.5, box["y"] + 5)
        assert "model 0, 2025-05-15: failed. why Failed in run 500" in seen.page.inner_text(
            ".detail"
        )
