"""The commands and their help. Each imports what it needs when it runs, so that --help is quick."""

import io
import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

from latehits.cli.options import Target, with_target
from latehits.dates import DateRange, parse_day, parse_period
from latehits.errors import BadInput, LatehitsError

app = typer.Typer(
    help="Turn the GA4 export and device telemetry into marts that equal a rebuild.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
Start = Annotated[str | None, typer.Option(metavar="DAY", help="The first day.")]
End = Annotated[str | None, typer.Option(metavar="DAY", help="The last day, included.")]
Yes = Annotated[bool, typer.Option("--yes", help="Do not ask first.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.")]


@app.command()
@with_target
def run(
    target: Target,
    date: Annotated[
        str | None,
        typer.Option(metavar="DAY", help="The newest day to load. Default: yesterday."),
    ] = None,
    intraday: Annotated[
        bool, typer.Option("--intraday", help="Build only what changed, today included.")
    ] = False,
) -> None:
    """Build the recent days that changed, then heal older ones that are new or unfinished.

    It alerts through the AIRFLOW_CONN_LATEHITS_* variables that are set, with no need of Airflow.
    """
    from latehits.cli.building import run_daily

    day = None if date is None else parse_day(date)
    run_daily(target.compiled_pipeline(), day, intraday=intraday)


@app.command()
@with_target
def reprocess(
    target: Target,
    start: Annotated[str, typer.Argument(help="The first day, as 2024-01-31 or 20240131.")],
    end: Annotated[str, typer.Argument(help="The last day, included.")],
    batch_days: Annotated[int, typer.Option(help="The days in each batch.")] = 30,
    select: Annotated[
        str,
        typer.Option(metavar="NAMES", help="Groups or models, with all that is downstream."),
    ] = "",
    reason: Annotated[str, typer.Option(help="Why. It is kept in the ledger.")] = "",
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show the batches and their cost. Write nothing.")
    ] = False,
    preview: Annotated[
        bool,
        typer.Option("--preview", help="Build and test it, show what changes. Publish nothing."),
    ] = False,
    keep: Annotated[
        bool, typer.Option("--keep", help="Leave the preview's tables to be queried.")
    ] = False,
    markdown: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write the preview as a comment for a pull request."),
    ] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Skip what the last attempt at this range finished.")
    ] = False,
    only_outstanding: Annotated[
        bool, typer.Option("--only-outstanding", help="Skip the days that are up to date.")
    ] = False,
    prune: Annotated[
        bool,
        typer.Option("--prune", help="Delete what the source, or the settings, no longer have."),
    ] = False,
) -> None:
    """Rebuild a range of days in batches, and stop at the first failure."""
    from latehits.cli.building import run_preview, run_reprocess
    from latehits.plan.request import Request, split_names

    dates = DateRange.parse(start, end)
    request = Request(dates, batch_days, split_names(select), resume, only_outstanding, prune)
    if preview and dry_run:
        raise BadInput("A dry run builds nothing, and a preview builds. Choose one.")
    if (keep or markdown) and not preview:
        raise BadInput("--keep and --markdown belong to a preview. Add --preview.")
    if preview:
        run_preview(target.compiled_pipeline(), request, keep=keep, markdown=markdown)
    else:
        run_reprocess(target.compiled_pipeline(), request, reason, dry_run=dry_run)


@app.command()
@with_target
def undo(
    target: Target,
    run: Annotated[str | None, typer.Argument(help="The run's id. Default: the latest.")] = None,
    yes: Yes = False,
) -> None:
    """Put back the rows and the ledger that a run replaced."""
    from latehits.cli.undo import run_undo

    run_undo(target.compiled_pipeline(), run, yes=yes)


@app.command()
@with_target
def erase(
    target: Target,
    user_id: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="A user, with their devices. Repeatable.")
    ] = None,
    device_id: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="A device. Repeatable.")
    ] = None,
    file: Annotated[
        Path | None, typer.Option(metavar="CSV", help="With a column user_id, device_id or both.")
    ] = None,
    property: Annotated[
        str | None,
        typer.Option(metavar="ID", help="Only in this property. Default: the one that has the id."),
    ] = None,
    all_properties: Annotated[
        bool, typer.Option("--all-properties", help="The id is the same person in all of them.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would go. Write nothing.")
    ] = False,
    yes: Yes = False,
) -> None:
    """Remove users or devices for good, from both pipelines unless one is named."""
    from latehits.cli.erase import run_erase
    from latehits.run.erase.ids import given_ids

    if property is not None and (all_properties or not property.strip()):
        raise BadInput("Name one property with --property, or else give --all-properties.")
    ids = given_ids(user_id or (), device_id or (), file, "" if all_properties else property)
    run_erase(target.compiled_pipelines(), ids, dry_run=dry_run, yes=yes)


@app.command()
@with_target
def test(
    target: Target,
    select: Annotated[
        str, typer.Option(metavar="NAMES", help="Only the tests of these models or groups.")
    ] = "",
) -> None:
    """Run the unit tests, with no source and no warehouse of yours."""
    from latehits.cli.test import run_tests
    from latehits.plan.request import split_names

    run_tests(target, split_names(select))


@app.command("compile")
@with_target
def compile_project(target: Target) -> None:
    """Build the dbt manifest that the DAGs read. Run it at each deploy."""
    from latehits.cli.console import say

    pipelines = target.compiled_pipelines()
    for each in pipelines:
        say(f"{each.name}: {len(each.graph.models)} models, {len(each.graph.tests)} tests.")
    pipelines[0].project.prune()
    say(f"Compiled into {pipelines[0].project.compiled}", "green")


@app.command()
@with_target
def bundle(
    target: Target,
    output: Annotated[Path, typer.Option(metavar="FOLDER")] = Path("latehits-bundle"),
    dbt_venv: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="dbt's virtual environment on Airflow's workers."),
    ] = None,
    install_dbt: Annotated[
        bool, typer.Option("--install-dbt", help="Let each worker install it at its first build.")
    ] = False,
) -> None:
    """Write all that a hosted Airflow needs: DAG files, latehits, settings and your models."""
    from latehits.cli.bundle import write_bundle

    write_bundle(target, output, dbt_venv, install_dbt)


@app.command()
@with_target
def sources(
    target: Target,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Default: standard output.")
    ] = None,
) -> None:
    """Write a sources.yml of the marts, with descriptions and freshness, for your dbt project."""
    from latehits.cli.sources import write_sources

    write_sources(target, output)


@app.command()
@with_target
def status(
    target: Target,
    as_json: AsJson = False,
    check: Annotated[
        bool, typer.Option("--check", help="For monitors: exit 3 when amber, and 4 when red.")
    ] = False,
) -> None:
    """Show each day's state, the last runs, and the command that brings all up to date."""
    from latehits.cli.status import show_status

    show_status(target, as_json=as_json, check=check)


@app.command()
@with_target
def explain(
    target: Target,
    day: Annotated[str, typer.Argument(help="The day, as 2024-01-31 or 20240131.")],
    metric: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="sessions, pageviews, conversions, transactions, revenue, events, or an event.",
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Say what changed on a day, and where: broken tracking, real change or late data."""
    from latehits.cli.explain import explain_day

    explain_day(target, parse_day(day), metric, as_json=as_json)


@app.command()
@with_target
def tracking_plan(target: Target) -> None:
    """Print a first tracking plan for the settings, from the events of the last days."""
    from latehits.cli.explain import print_plan

    print_plan(target)


@app.command()
@with_target
def doctor(
    target: Target,
    advice: Annotated[
        bool,
        typer.Option("--advice", help="On BigQuery too, advise from the data. That is billed."),
    ] = False,
) -> None:
    """Check the settings, credentials, source and alerts, free of charge."""
    from latehits.cli.doctor.examination import run_doctor

    run_doctor(target, pays_for_advice=advice)


@app.command()
@with_target
def report(
    target: Target,
    start: Start = None,
    end: End = None,
    output: Annotated[Path, typer.Option(metavar="FILE")] = Path("latehits-report.html"),
) -> None:
    """Write one HTML page: the last full week against the one before, and a tab for operations."""
    from latehits.cli.report import write_report

    write_report(target, output, parse_period(start, end))


@app.command()
@with_target
def metrics(
    target: Target,
    names: Annotated[
        str, typer.Argument(help="Such as revenue,roas. Without any, they are listed.")
    ] = "",
    by: Annotated[
        str, typer.Option(metavar="NAMES", help="Such as channel,metric_time__month.")
    ] = "",
    where: Annotated[str, typer.Option(metavar="FILTER", help="In MetricFlow's syntax.")] = "",
    start: Start = None,
    end: End = None,
    sql: Annotated[bool, typer.Option("--sql", help="Print the query, and run nothing.")] = False,
) -> None:
    """Print metrics as CSV, through MetricFlow. It needs the extra `metrics`."""
    from latehits.cli.metrics import print_metrics

    print_metrics(target, names, by, where, parse_period(start, end), only_sql=sql)


@app.command()
@with_target
def docs(
    target: Target,
    output: Annotated[Path, typer.Option(metavar="FOLDER")] = Path("latehits-docs"),
) -> None:
    """Build dbt's documentation and lineage site."""
    from latehits.cli.docs import write_docs

    write_docs(target, output)


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
@with_target
def dbt(target: Target, context: typer.Context) -> None:
    """Run a dbt command that builds nothing, such as `source freshness`, with these settings."""
    from latehits.cli.dbt_command import run_dbt

    run_dbt(target, context.args)


@app.command()
@with_target
def demo(
    target: Target,
    folder: Annotated[Path, typer.Option(help="Where the demo keeps all its files.")] = Path(
        ".demo"
    ),
    data_only: Annotated[
        bool, typer.Option("--data-only", help="Write the data and settings, and run nothing.")
    ] = False,
    ui: Annotated[
        bool, typer.Option("--ui", help="Open the control room over the demo, on loopback.")
    ] = False,
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port of the UI.")] = 8080,
) -> None:
    """Generate data, run the DAGs over it through Airflow, and write the report."""
    from latehits.cli.demo import run_demo

    run_demo(target, folder, data_only=data_only, ui_port=port if ui else None)


@app.command()
@with_target
def init(
    target: Target,
    folder: Annotated[Path, typer.Argument(help="The Airflow project.")] = Path(),
    example: Annotated[
        bool, typer.Option("--example", help="Put an example among your own models.")
    ] = False,
) -> None:
    """Add settings, a DAG file and a folder for your own models to an Airflow project."""
    from latehits.cli.init import init_project

    init_project(target, folder, example=example)


def main() -> None:
    # As an exception, a request to stop cancels running jobs and frees the lease.
    signal.signal(signal.SIGTERM, lambda number, _frame: sys.exit(128 + number))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except LatehitsError as error:
        from latehits.cli.console import err

        err.print(f"Error: {error}", style="red", soft_wrap=True)
        sys.exit(error.exit_status)
