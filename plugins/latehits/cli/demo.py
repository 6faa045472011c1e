"""`latehits demo`: generated data, through the real DAGs."""

import time
import webbrowser
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import UTC, date, datetime
from pathlib import Path

import yaml

from latehits.airflow.local import Api, LocalAirflow
from latehits.cli.console import say, working
from latehits.cli.explain import explain_day
from latehits.cli.options import Target
from latehits.cli.report import write_report
from latehits.dates import ONE_DAY, DateRange
from latehits.demo.export import write_export
from latehits.demo.spend import write_spend
from latehits.demo.telemetry import write_telemetry
from latehits.errors import BadInput, LatehitsError
from latehits.pipeline import Pipeline
from latehits.text_table import aligned

_DAYS = 35
_HEADER = "# Written by `latehits demo`, which overwrites it.\n"
_CHECKOUT = ["view_item", "add_to_cart", "begin_checkout", "purchase"]
_SETTINGS = {
    "duckdb": {"path": "demo.duckdb"},
    "ga4": {
        "export": "export",
        "freshness": {"wait_hours": 0},
        "spend": [{"file": "spend.csv"}],
        "funnels": [{"name": "checkout", "steps": _CHECKOUT}],
    },
    "telemetry": {
        "folder": "telemetry",
        "freshness": {"wait_hours": 0},
        "metrics": [
            {"name": "battery_pct", "type": "int"},
            {"name": "temperature_c"},
            {"name": "firmware", "type": "string"},
        ],
    },
    "airflow": {"retries": 0},
}


def run_demo(given: Target, folder: Path, *, data_only: bool, ui_port: int | None) -> None:
    if given.config or given.export or given.warehouse:
        raise BadInput("The demo makes its own settings, data and warehouse. Use --folder instead.")
    folder = folder.resolve()
    target = Target(_write_settings(folder))
    yesterday = datetime.now(UTC).date() - ONE_DAY
    days = DateRange(yesterday - (_DAYS - 1) * ONE_DAY, yesterday)
    if data_only:
        _generate(folder, days, yesterday)
        say(f"Wrote the demo data and {target.config}.")
        return
    airflow = LocalAirflow(folder / "airflow", folder / "latehits.yml", user="demo")
    # The scheduler loads this once, and the tasks that it forks then start a second sooner.
    (airflow.home / "plugins").mkdir(parents=True, exist_ok=True)
    (airflow.home / "plugins/preload.py").write_text("import latehits.airflow.dags\n")
    with working("Setting up dbt and Airflow"), ThreadPoolExecutor() as pool:
        migrated = pool.submit(airflow.migrate)
        target.pipeline().project.compile()
        migrated.result()
    if ui_port:
        _generate(folder, days, yesterday)
        _serve(airflow, ui_port)
    else:
        _run_dags(airflow, folder, days, [given.name] if given.name else ["ga4", "telemetry"])
        if given.name != "telemetry":
            _show_channels(target.pipeline(), days)
            say(f"A recent release broke a tag. `latehits explain {days.end}` says:")
            explain_day(target, days.end, None, as_json=False)
        write_report(target, folder / "report.html")


def _write_settings(folder: Path) -> Path:
    file = folder / "latehits.yml"
    try:
        is_ours = file.exists() and file.read_bytes().startswith(_HEADER.encode())
        if not is_ours and folder.exists() and any(folder.iterdir()):
            raise BadInput(
                f"{folder} holds files that are not the demo's. Choose another --folder."
            )
        folder.mkdir(parents=True, exist_ok=True)
        file.write_text(_HEADER + yaml.safe_dump(_SETTINGS, sort_keys=False))
    except OSError as error:
        raise BadInput(f"Cannot write {file}: {error.strerror}. Choose another --folder.") from None
    return file


def _generate(folder: Path, days: DateRange, as_of: date) -> None:
    """The data as it stood at the end of `as_of`."""
    with working("Generating data"):
        write_export(folder / "export", days.start, days.end, as_of=as_of, broken_on=days.end)
        write_spend(folder / "spend.csv", days.start, as_of)
        write_telemetry(folder / "telemetry", days.start, as_of)


def _run_dags(airflow: LocalAirflow, folder: Path, days: DateRange, names: list[str]) -> None:
    """The history as it was a day ago, and then the daily run that takes in the late rows."""
    history = {"start_date": str(days.start), "end_date": str(days.end - ONE_DAY), "reason": "demo"}
    # On a scheduler, since `airflow dags test` keeps no logs for the UI. It starts no run itself.
    unscheduled = {f"LATEHITS_{name.upper()}__SCHEDULE": "null" for name in ("ga4", "telemetry")}
    steps = [("reprocess", days.end - ONE_DAY, history), ("daily", days.end, {})]
    with ExitStack() as running:
        with working("Starting Airflow"):
            api = running.enter_context(replace(airflow, extra_env=unscheduled).serving())
        for kind, as_of, conf in steps:
            _generate(folder, days, as_of)
            _run_together(api, airflow, [f"{name}_{kind}" for name in names], conf)
        for name in names:
            api.call("PATCH", f"dags/{name}_daily", is_paused=True)
            # A daily run may have handed days over to be healed.
            for run in api.call("GET", f"dags/{name}_reprocess/dagRuns")["dag_runs"]:
                api.wait(f"dags/{name}_reprocess/dagRuns/{run['dag_run_id']}")


def _run_together(
    api: Api, airflow: LocalAirflow, dag_ids: list[str], conf: Mapping[str, str]
) -> None:
    started = time.monotonic()
    with working(f"Airflow is running {' and '.join(dag_ids)}"):
        for dag_id, run in [(each, api.trigger(each, **conf)) for each in dag_ids]:
            if api.wait(run)["state"] != "success":
                logs = airflow.home / "logs" / f"dag_id={dag_id}"
                raise LatehitsError(f"{dag_id} failed. See `latehits demo --ui`, or {logs}.")
    say(f"{' and '.join(dag_ids)} succeeded in {time.monotonic() - started:.0f} s.", "green")


def _show_channels(pipeline: Pipeline, days: DateRange) -> None:
    rows = pipeline.warehouse.query(
        "select channel, sum(sessions) as sessions, sum(transactions) as transactions,"
        " sum(revenue_usd) as revenue from fct_channel_daily"
        f" where date_day >= date '{days.start}' group by channel"
        " order by sessions desc, channel"
    )
    cells = [
        [r["channel"], f"{r['sessions']:,}", f"{r['transactions']:,}", f"{r['revenue']:,.2f}"]
        for r in rows
    ]
    table = aligned([["Channel", "Sessions", "Transactions", "Revenue (USD)"], *cells], "  ")
    say("\n".join([f"fct_channel_daily, {days}:", *table]))
    say(f"The tables are in {pipeline.warehouse.name}.")


def _serve(airflow: LocalAirflow, port: int) -> None:
    with suppress(KeyboardInterrupt), airflow.serving(port) as api:
        api.wait_for_dag("ga4_daily")
        for name in ("ga4", "telemetry"):  # A dry run gives the page its first state.
            day = str(datetime.now(UTC).date() - ONE_DAY)
            api.trigger(f"{name}_reprocess", start_date=day, end_date=day, dry_run=True)
        say(f"The control room is at {api.url}/plugin/latehits, for this machine only.", "green")
        say(f"Sign in as {airflow.user}, with the password {airflow.password()}. Ctrl-C stops it.")
        webbrowser.open(f"{api.url}/plugin/latehits")
        while True:
            time.sleep(3600)
