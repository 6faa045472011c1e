"""Publishes drafts in one transaction, which takes no DDL.

What hides nothing from readers comes before it: new tables, which are empty, and new columns. What
takes something from them waits in the journal until it has committed.
"""

import logging
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta

from google.cloud import bigquery

from latehits.errors import LatehitsError
from latehits.warehouses.base import Commit, Overtaken
from latehits.warehouses.bigquery import ledger_tables
from latehits.warehouses.bigquery.journal import Journal
from latehits.warehouses.bigquery.session import Session
from latehits.warehouses.bigquery.swapping import Swapping

log = logging.getLogger("latehits")
_OVERTAKEN = "latehits: overtaken"
_MOST_PARTITIONS = 100_000


def publish(session: Session, commit: Commit) -> None:
    settle(Journal(session, commit.pipeline))
    # Asked again inside the transaction. Here it is free, and comes before any change.
    published = Journal(session, commit.pipeline).read(commit.numbered_in)
    if any(row["number"] >= commit.number for row in published):
        raise Overtaken
    if (partitions := sum(len(each.dates) for each in commit.swaps)) > _MOST_PARTITIONS:
        raise LatehitsError(
            f"This would replace {partitions:,} partitions, and BigQuery allows a transaction"
            f" {_MOST_PARTITIONS:,}. Nothing was changed. Reprocess those days in batches instead."
        )
    swaps = [Swapping(session, each) for each in commit.swaps]
    keep_until = datetime.now(UTC) + timedelta(days=commit.keep_days)
    if preparing := [statement for each in swaps for statement in each.prepare(keep_until)]:
        session.query(";\n".join(preparing), model="publish", action="prepare the tables")
    _commit(session, commit, swaps)
    for each in (each for each in swaps if not each.waits):
        try:
            each.describe()
        except LatehitsError as error:  # The rows are published, and the next run tries again.
            log.warning("%s", error)
    settle(Journal(session, commit.pipeline))


def settle(journal: Journal) -> None:
    """Applies the last commit's note. Each step can be repeated."""
    if journal.is_applied:
        return
    session, errors = journal.session, []
    for swap in journal.swaps:
        try:
            Swapping(session, swap).finish()
        except LatehitsError as error:
            # It is not what the ledger says. One that is gone is outstanding, and runs heal it.
            session.drop(swap.table)
            errors.append(f"{error} {swap.table.name} is dropped until a run builds it again.")
    for change in journal.changes:
        ledger_tables.write(session, change)
    journal.clear()
    if errors:
        raise LatehitsError("\n".join(errors))


@ledger_tables.retried_on_conflict
def _commit(session: Session, commit: Commit, swaps: list[Swapping]) -> None:
    numbered_in = ledger_tables.created(session, commit.numbered_in)
    shared = [each for each in commit.ledger if not each.table.is_private]
    waiting = [each.swap for each in swaps if each.waits]
    with ExitStack() as uploads:
        unapplied, statements, parameters = uploads.enter_context(
            Journal(session, commit.pipeline).noting(commit.number, shared, waiting)
        )
        # Readers of the marts may see the journal. These come early, where a conflict costs little.
        for change in (each for each in commit.ledger if each.table.is_private):
            merge, own = uploads.enter_context(ledger_tables.merging(session, change))
            statements, parameters = [*statements, merge], [*parameters, *own]
        script = [
            "begin transaction",
            f"select if(exists({unapplied} union all select 1 from {numbered_in} where"
            f" pipeline = @pipeline and number >= {commit.number}), error('{_OVERTAKEN}'), 0)",
            *statements,
            *(statement for each in swaps for statement in each.replacing()),
            "commit transaction",
        ]
        pipeline = bigquery.ScalarQueryParameter("pipeline", "STRING", commit.pipeline)
        action = f"publish to {session.settings.project}.{session.settings.dataset}"
        try:
            session.query(
                ";\n".join(script),
                model="publish",
                action=action,
                parameters=[pipeline, *parameters],
            )
        except LatehitsError as error:
            if _OVERTAKEN in str(error):
                raise Overtaken from None
            raise
