"""One writer at a time. No SQL runs here, and the stand-in's clock is sped up with the lease."""

import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from google.cloud.bigquery import QueryJobConfig

from latehits.errors import LatehitsError
from latehits.facts import DayRow
from latehits.ledger.store import Ledger
from latehits.run.turns import take_turn
from latehits.warehouses.bigquery import BigQueryWarehouse
from latehits.warehouses.bigquery.lease import TableLease

from .path_support import key_of, settings, wait_until

TERM = 6
OURS = "merge `acme`.`latehits`.`t`"
LEASE = "acme.latehits.ops_lease_ga4"

HOLDER = f"""
import sys, time
from latehits.settings.engines import BigQuerySettings
from latehits.warehouses.bigquery import BigQueryWarehouse

settings = BigQuerySettings(project="acme", key_file=sys.argv[1])
warehouse = BigQueryWarehouse(settings.model_copy(update={{"lease_seconds": {TERM}}}))
warehouse.label_jobs({{"pipeline": "ga4", "run": "doomed", "operation": "scheduled"}})
assert warehouse.lease("ga4").try_acquire()
warehouse.query("{OURS}")
"""


@pytest.fixture
def writer(standin, monkeypatch, tmp_path):
    """Makes the warehouse of one more run."""
    started = time.time()
    standin.catalog.clock = lambda: started + (time.time() - started) * 15
    standin.leaves_running = lambda _job: True
    monkeypatch.setenv("BIGQUERY_EMULATOR_HOST", standin.url)
    monkeypatch.setattr(TableLease, "poll_seconds", 0.05)

    def make(run, account="etl", term=240):
        key = tmp_path / f"{account}.json"
        key.write_text(json.dumps(key_of(account, standin)))
        own = settings(key_file=key).model_copy(update={"lease_seconds": term})
        warehouse = BigQueryWarehouse(own)
        warehouse.label_jobs({"pipeline": "ga4", "run": run, "operation": "scheduled"})
        return warehouse

    return make


def turn(warehouse, has_priority=False, return_within=0):
    return take_turn(
        warehouse.lease("ga4"),
        has_priority=has_priority,
        return_within=return_within,
    )


def start_job(standin, warehouse, sql=OURS):
    warehouse.session.client.query(sql, QueryJobConfig(labels=warehouse.labels))
    return standin.jobs[-1]


def test_competing_writers_never_overlap_and_outlast_the_rate_limit(writer):
    inside, seen = [], []

    def take_turns(warehouse):
        for _ in range(11):
            with turn(warehouse):
                inside.append(warehouse)
                time.sleep(0.02)
                seen.append(len(inside))
                inside.remove(warehouse)

    with ThreadPoolExecutor() as pool:
        list(pool.map(take_turns, [writer("a"), writer("b")]))
    assert seen == [1] * 22


def test_of_two_who_saw_the_lease_free_only_one_gets_it(writer, monkeypatch):
    slow, quick = writer("slow"), writer("quick")
    rival, update = quick.lease("ga4"), slow.session.client.update_table

    def overtaken(*arguments, **options):
        assert rival.try_acquire()
        return update(*arguments, **options)

    monkeypatch.setattr(slow.session.client, "update_table", overtaken)
    assert not slow.lease("ga4").try_acquire()
    rival.release()


def test_a_turn_takes_two_updates_and_no_job(standin, writer):
    with turn(writer("daily"), has_priority=True):
        assert not writer("other").lease("ga4").try_acquire()
    assert [method for method, _ in standin.requests].count("PATCH") == 2
    assert not standin.jobs


def test_pipelines_do_not_wait_for_each_other(writer):
    with turn(writer("a")):
        other = writer("b").lease("telemetry")
        assert other.try_acquire()
        other.release()


def test_a_daily_run_keeps_its_next_turn(writer):
    daily, reprocess = writer("daily"), writer("reprocess").lease("ga4")
    with turn(daily, has_priority=True, return_within=60):
        assert not reprocess.is_reserved()
    assert reprocess.is_reserved()
    with turn(daily, has_priority=True):
        pass
    assert not reprocess.is_reserved()


@pytest.mark.slow
def test_a_holder_keeps_the_lease_while_it_lives_and_its_jobs_end_with_it(standin, writer):
    heir = writer("heir")
    holder = subprocess.Popen([sys.executable, "-c", HOLDER, str(heir.settings.key_file)])
    try:
        wait_until(lambda: standin.jobs)
        [orphan] = standin.jobs
        orphan.seconds_to_stop = 1
        time.sleep(TERM * 1.25)
        assert not heir.lease("ga4").try_acquire()
    finally:
        holder.kill()
        holder.wait()
    elsewhere = start_job(standin, writer("doomed"), "merge `acme`.`latehits_dev`.`t`")
    of_another_run = start_job(standin, writer("bystander"))

    assert orphan.state == "RUNNING"
    with turn(heir):
        assert orphan.error.detail["reason"] == "stopped"
    assert elsewhere.state == of_another_run.state == "RUNNING"


def abandon(standin, warehouse):
    """Leaves the lease as a killed holder does, once its term is over."""
    with turn(warehouse):
        held = json.loads(standin.catalog.table(LEASE).properties["description"])
    standin.catalog.table(LEASE).properties["description"] = json.dumps(held | {"until": 1})


def test_nobody_writes_beside_a_job_that_could_not_be_cancelled(standin, writer):
    dead = writer("dead", account="someone")
    abandon(standin, dead)
    orphan = start_job(standin, dead)

    standin.catalog.denied = {"bigquery.jobs.update"}
    for attempt in ("first", "second"):
        with pytest.raises(LatehitsError, match=r"needs bigquery\.jobs\.update"):
            writer(attempt).lease("ga4").try_acquire()
    standin.catalog.denied = set()
    with turn(writer("third")):
        assert orphan.state == "DONE"


def test_jobs_that_their_own_run_failed_to_cancel_fall_to_the_next(standin, writer):
    first = writer("first")
    with pytest.raises(LatehitsError, match=r"bigquery\.jobs\.list"), turn(first):
        left = start_job(standin, first)
        standin.catalog.denied = {"bigquery.jobs.list"}
        first.cancel_jobs({"run": "first"})
    standin.catalog.denied = set()
    with turn(writer("second")):
        assert left.state == "DONE"


def test_a_holder_that_cannot_renew_is_stopped_before_its_term_ends(standin, writer):
    cut_off = writer("cut-off", term=TERM)
    with pytest.raises(LatehitsError, match="could not renew its lease"), turn(cut_off):
        standin.catalog.denied = {"bigquery.tables.update"}
        time.sleep(60)
    assert time.time() < json.loads(standin.catalog.table(LEASE).properties["description"])["until"]


def test_a_holder_that_was_replaced_neither_writes_nor_frees_the_lease(standin, writer):
    theirs = json.dumps({"holder": "another", "until": time.time() + 600})
    warehouse = writer("replaced", term=TERM)

    def hold():  # In a thread, which no signal can interrupt.
        with turn(warehouse):
            table = standin.catalog.table(LEASE)
            table.properties["description"] = theirs
            standin.catalog.touch(table)
            time.sleep(TERM / 2)
            with pytest.raises(LatehitsError, match="stopped writing"):
                Ledger(warehouse, "ga4").write([DayRow(status="built", property_id="p", day=None)])

    with ThreadPoolExecutor() as pool, pytest.raises(LatehitsError, match="stopped writing"):
        pool.submit(hold).result()
    assert not standin.jobs
    assert standin.catalog.table(LEASE).properties["description"] == theirs


def test_a_writer_that_lost_the_lease_cancels_its_own_jobs_and_not_its_retrys(standin, writer):
    stalled, retry = writer("same"), writer("same")
    abandon(standin, stalled)
    with turn(retry):
        late = start_job(standin, stalled, "create table `acme`.`elsewhere`.`t`")
        successors = start_job(standin, retry)
        stalled.cancel_jobs({"pipeline": "ga4", "run": "same"})
        writer("same").cancel_jobs({"pipeline": "ga4", "run": "same"})  # It never held the lease.
        assert (late.state, successors.state) == ("DONE", "RUNNING")


@pytest.mark.parametrize("is_first_release", [False, True])
def test_an_heir_that_stalls_spares_the_retry_of_the_run_it_clears_up_after(
    standin, writer, monkeypatch, is_first_release
):
    dead, heir, retry = writer("same"), writer("heir"), writer("same")
    abandon(standin, dead)
    if is_first_release:
        del dead.labels["writer"]
        lease = {"holder": "dead", "until": 1, "writers": [dead.labels]}
        standin.catalog.table(LEASE).properties["description"] = json.dumps(lease)
    with monkeypatch.context() as patch:
        postponed = []
        patch.setattr(heir.session, "cancel_jobs", postponed.append)
        abandon(standin, heir)
    with turn(retry):
        orphan, successors = start_job(standin, dead), start_job(standin, retry)
        heir.session.cancel_jobs(*postponed)
        assert (orphan.state, successors.state) == ("DONE", "RUNNING")


def test_a_description_that_someone_edited_is_explained(standin, writer):
    abandon(standin, writer("first"))
    standin.catalog.table(LEASE).properties["description"] = "Owned by the data team"
    with pytest.raises(LatehitsError, match="Drop that table"):
        writer("second").lease("ga4").try_acquire()


def test_cancelling_follows_pages_and_skips_what_it_may_not_see(standin, writer):
    ours = writer("r1")
    first = start_job(standin, ours)
    hidden = start_job(standin, writer("r1", account="someone"))
    other_run = writer("r2")
    others = [start_job(standin, other_run) for _ in range(60)]
    standin.catalog.denied = {"bigquery.jobs.listAll"}
    ours.cancel_jobs({"pipeline": "ga4", "run": "r1"})
    assert first.state == "DONE"
    assert {job.state for job in [hidden, *others]} == {"RUNNING"}
