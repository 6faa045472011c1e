"""Publishing, with the warehouse alone: what readers see, and what a table keeps."""

import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, date, datetime

import pytest

from latehits.errors import LatehitsError
from latehits.facts import DayRow, Erased, Publication
from latehits.ledger.store import Ledger, table_of
from latehits.plan.graph import Place
from latehits.warehouses.base import Commit, Overtaken, Swap
from latehits.warehouses.bigquery.swapping import Swapping

from .path_support import wait_until, warehouse_with
from .standin.errors import ApiError

MART, DRAFT, KEPT = (
    Place("latehits", "mart"),
    *(Place("latehits_ops", n) for n in ("draft", "kept")),
)
DAY_1, DAY_2 = date(2024, 3, 1), date(2024, 3, 2)
NOON = datetime(2024, 3, 3, 12, 0, 0, 123456, UTC)
WHOLE = Swap(MART, DRAFT)
VIEWER, ANALYSTS = "roles/bigquery.dataViewer", "group:analysts@acme.example"
TAG = {"policyTags": {"names": ["projects/acme/locations/us/taxonomies/1/policyTags/2"]}}


class Publisher:
    def __init__(self, standin, pipeline="ga4"):
        self.standin, self.warehouse = standin, warehouse_with(standin)
        self.ledger, self.number = Ledger(self.warehouse, pipeline), 0
        self.warehouse.lease(pipeline)
        self.warehouse.prepare(table_of(Erased))

    def draft(self, query, layout="", at=DRAFT):
        self.warehouse.drop([at])
        self.warehouse.query(f"create table {self.warehouse.quoted(at)} {layout} as {query}")

    def publish(self, *swaps, facts=(), deleted=(), number=None):
        number = number or self.number + 1
        record = Publication(run_id="r", first_number=1, number=number, published_at=NOON)
        changes = self.ledger._changes([*facts, record], deleted)
        self.warehouse.publish(
            Commit(self.ledger.pipeline, number, table_of(Publication), swaps, changes, 7)
        )
        self.number = number

    def build(self, query, swap=WHOLE):
        self.draft(query)
        self.publish(swap)

    def rows(self, place=MART):
        return self.warehouse.query(f"select * from {self.warehouse.quoted(place)} order by 1")

    @property
    def table(self):
        return self.standin.catalog.table("acme.latehits.mart")


@pytest.fixture
def ga4(standin):
    return Publisher(standin)


def fail_at(standin, start):
    def fail(_job, _number, sql):
        if sql.startswith(start):
            raise ApiError("invalid", "On purpose")

    standin.before_statement = fail


def stop_failing(standin):
    standin.before_statement = lambda *_: None


def view(sql):
    return Swap(MART, None, view_sql=sql)


def day_row(day, status="built"):
    return DayRow(property_id="p", day=day, status=status, pending_models=["it's"], is_final=True)


def test_dates_are_replaced_by_delete_and_insert_in_one_transaction(standin, ga4):
    days = "select day, {} as n from unnest([date '2024-03-01', date '2024-03-02']) as day"
    ga4.draft(days.format(1), "partition by day cluster by n")
    ga4.publish(Swap(MART, DRAFT, "day", [DAY_1, DAY_2]))
    ga4.draft(days.format("'new' as note, 2"), "partition by day")
    ga4.publish(Swap(MART, DRAFT, "day", [DAY_2], KEPT))

    assert [list(row.values()) for row in ga4.rows()] == [[DAY_1, 1, None], [DAY_2, 2, "new"]]
    assert [row["n"] for row in ga4.rows(KEPT)] == [1, 1]
    assert (ga4.table.partition_column, ga4.table.properties["clustering"]) == (
        "day",
        {"fields": ["n"]},
    )
    script = [job for job in standin.jobs if job.sql.startswith("begin")][-1]
    own = [each for each in script.statements if each.target == "acme.latehits.mart"]
    assert [each.statement_type for each in own] == ["DELETE", "INSERT"]
    assert {(s.first_day, s.last_day) for each in own for s in each.scans if s.columns} == {
        (DAY_2, DAY_2)
    }


@pytest.mark.parametrize("later", ["select 2 as n", "select 'two' as n, 2 as m"])
def test_a_reshaped_table_that_is_put_back_does_not_expire(standin, ga4, later):
    ga4.build("select 1 as n, 1 as m")
    ga4.build(later, replace(WHOLE, keep_in=KEPT))
    ga4.publish(Swap(MART, KEPT))
    standin.catalog.advance_clock(days=8)
    assert standin.catalog.find("acme.latehits_ops.kept") is None
    assert ga4.rows() == [{"n": 1, "m": 1}]


def test_the_expiry_that_an_earlier_undo_left_is_cleared(standin, ga4):
    ga4.build("select 1 as n")
    for name in ("mart", "ops_publications"):
        standin.catalog.table(f"acme.latehits.{name}").properties["expirationTime"] = "9" * 13
    ga4.publish(WHOLE)
    assert not any(
        "expirationTime" in t.properties for t in standin.catalog.tables("acme.latehits")
    )


def test_a_reshaped_table_keeps_its_policies_and_grants(ga4):
    ga4.build("select 1 as n, 'ann' as name, 1 as old")
    table = ga4.table
    table.row_policies, table.grants = {"all": True}, frozenset({(VIEWER, ANALYSTS)})
    table.fields[1] |= TAG
    described = replace(WHOLE, keep_in=KEPT, columns={"name": "Who."})
    ga4.build("select 2 as n, 'bob' as name, 2 as `new`", described)

    assert ga4.rows() == [{"n": 2, "name": "bob", "old": None, "new": 2}]
    assert (ga4.table.row_policies, ga4.table.grants) == ({"all": True}, {(VIEWER, ANALYSTS)})
    assert ga4.table.fields[1]["policyTags"] == TAG["policyTags"]


@pytest.mark.parametrize(
    "protect",
    [
        lambda table, _: table.row_policies.update(all=True),
        lambda table, _: table.fields[0].update(TAG),
        lambda table, _: setattr(table, "grants", frozenset({(VIEWER, ANALYSTS)})),
        lambda _, catalog: catalog.denied.add("bigquery.rowAccessPolicies.list"),
    ],
)
def test_a_new_type_is_refused_where_replacing_the_table_might_unprotect_it(standin, ga4, protect):
    ga4.build("select 1 as n")
    protect(ga4.table, standin.catalog)
    with pytest.raises(LatehitsError, match=r"n would change in type.*Give the column a new name"):
        ga4.build("select 'one' as n")
    assert ga4.rows() == [{"n": 1}]


@pytest.mark.parametrize(
    ("first", "second", "query"),
    [
        (WHOLE, WHOLE, "select 2 as n"),
        (WHOLE, WHOLE, "select 'two' as n"),
        (WHOLE, view("select 2 as n"), "select 2 as n"),
        (view("select 1 as n, 1 as m"), view("select 2 as n"), "select 2 as n"),
        (view("select 1 as n, 1 as m"), WHOLE, "select 2 as n"),
    ],
)
def test_a_failed_commit_leaves_readers_the_old_rows(standin, ga4, first, second, query):
    ga4.build("select 1 as n, 1 as m", first)
    fail_at(standin, "commit")
    with pytest.raises(LatehitsError, match="On purpose"):
        ga4.build(query, second)
    assert ga4.rows() == [{"n": 1, "m": 1}]
    assert [each.number for each in ga4.ledger.read(Publication)] == [1]

    stop_failing(standin)
    ga4.publish(second)
    assert [row["n"] for row in ga4.rows()] == [row["n"] for row in ga4.rows(DRAFT)]


def test_a_view_keeps_its_grants_and_its_former_query_is_kept(standin, ga4):
    ga4.publish(view("select 1 as n"))
    ga4.table.grants = frozenset({(VIEWER, ANALYSTS)})
    ga4.publish(replace(view("select 2 as m"), keep_in=KEPT, columns={"m": "M."}))
    assert (ga4.rows(), ga4.table.grants) == ([{"m": 2}], {(VIEWER, ANALYSTS)})
    assert ga4.table.fields[0]["description"] == "M."
    assert ga4.warehouse.view_query(KEPT) == "select 1 as n"
    standin.catalog.advance_clock(days=8)
    assert ga4.warehouse.tables(["latehits_ops"]) == {}


def test_a_table_and_a_view_take_each_others_place_and_each_is_kept(ga4):
    ga4.build("select 1 as n")
    ga4.publish(replace(view("select 2 as n"), keep_in=KEPT))
    assert (ga4.rows(), ga4.rows(KEPT)) == ([{"n": 2}], [{"n": 1}])
    ga4.publish(Swap(MART, KEPT, keep_in=Place("latehits_ops", "query")))
    assert (ga4.rows(), ga4.table.view_query) == ([{"n": 1}], None)
    assert ga4.warehouse.view_query(Place("latehits_ops", "query")) == "select 2 as n"


def test_a_view_that_bigquery_refuses_after_the_commit_blocks_nothing(ga4):
    ga4.publish(view("select 1 as n"))
    with pytest.raises(LatehitsError, match=r"gone.*dropped until a run builds it again"):
        ga4.publish(view("select * from acme.latehits.gone"))
    assert MART not in ga4.warehouse.tables(["latehits"])
    ga4.publish(view("select 3 as n"), number=3)
    assert ga4.rows() == [{"n": 3}]


@pytest.mark.parametrize("way_on", ["share", "write", "publish"])
def test_a_commit_counts_even_if_its_writer_dies_before_the_ledger_has_it(
    standin, ga4, monkeypatch, way_on
):
    ga4.publish(view("select 1 as n"), facts=[day_row(DAY_1)])
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(Swapping, "finish", lambda _: sys.exit())
        ga4.publish(view("select 2 as n"), facts=[day_row(DAY_2)], deleted=[day_row(DAY_1)])
    assert ga4.ledger.read(DayRow) == [day_row(DAY_2)]
    assert [(e.number, e.published_at) for e in ga4.ledger.read(Publication)] == [(2, NOON)]
    assert (ga4.rows(), ga4.warehouse.is_shared()) == ([{"n": 1}], False)

    {
        "share": ga4.warehouse.share,
        "write": lambda: ga4.ledger.write([day_row(DAY_2, "unfinished")]),
        "publish": lambda: ga4.publish(number=3),
    }[way_on]()
    ga4.warehouse.share()
    stored = standin.catalog.table("acme.latehits.ops_ledger").rows
    status = "unfinished" if way_on == "write" else "built"
    assert [(row["day"], row["status"]) for row in stored] == [(DAY_2, status)]
    assert (ga4.rows(), ga4.warehouse.is_shared()) == ([{"n": 2}], True)


def test_facts_too_large_for_a_parameter_are_committed_whole(ga4, monkeypatch):
    monkeypatch.setattr("latehits.warehouses.bigquery.journal._ROWS_IN_AN_ENTRY", 1)
    large = [replace(day_row(day), run_id="é" * 300_000) for day in (DAY_1, DAY_2)]
    ga4.publish(facts=large)
    assert sorted(ga4.ledger.read(DayRow), key=lambda each: each.day) == large
    assert not any("upload" in each.name for each in ga4.warehouse.tables(["latehits"]))


def meanwhile(standin, slow, quick):
    """Runs `quick` while the transaction of `slow` has done all but commit."""
    standin.before_statement = lambda _job, _number, sql: sql.startswith("commit")
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(slow)
        wait_until(lambda: standin.jobs[-1].waiting or waiting.done())
        paused = standin.jobs[-1]
        stop_failing(standin)
        try:
            quick(paused)
        finally:
            standin.resume(paused)
        waiting.result()


def test_two_pipelines_publish_at_once_and_neither_pays_twice(standin, ga4):
    own = Publisher(standin, "my-own")
    ga4.draft("select 1 as n")
    other = Swap(Place("latehits", "other"), DRAFT)
    for each, swap in [(ga4, WHOLE), (own, other)]:
        each.publish(swap, facts=[day_row(DAY_1, "unfinished")])
    meanwhile(
        standin,
        lambda: ga4.publish(WHOLE, facts=[day_row(DAY_1)]),
        lambda _: own.publish(other, facts=[day_row(DAY_1)]),
    )
    assert [job.error for job in standin.jobs if job.error] == []
    assert ga4.ledger.read(DayRow) == own.ledger.read(DayRow) == [day_row(DAY_1)]


def test_of_two_writers_of_one_pipeline_the_loser_stops_before_it_pays(standin, ga4):
    ga4.build("select 1 as n")
    rival, sent = Publisher(standin), []

    def lose(paused):
        sent.append(len(standin.jobs))
        # The first finishes as soon as the second has run into it.
        standin.leaves_running = lambda _: (
            any(job.error for job in standin.jobs) and standin.resume(paused)
        )
        with pytest.raises(Overtaken):
            rival.publish(WHOLE, number=2)

    meanwhile(standin, lambda: ga4.publish(WHOLE), lose)
    read = {scan.table for job in standin.jobs[sent[0] :] for scan in job.scans}
    assert "acme.latehits_ops.draft" not in read
    assert ga4.rows() == [{"n": 1}]

    sent = len(standin.jobs)
    with pytest.raises(Overtaken):
        rival.publish(WHOLE, number=2)
    assert standin.jobs[sent:] == []


@pytest.mark.parametrize("swap", [WHOLE, view("select 1 as n")])
def test_a_grant_goes_with_its_setting_and_one_made_by_hand_stays(ga4, swap):
    ga4.build("select 1 as n", replace(swap, grants={VIEWER: [ANALYSTS, "user:a@acme.example"]}))
    ga4.table.grants |= {(VIEWER, "user:by-hand@acme.example")}
    ga4.publish(
        replace(swap, grants={VIEWER: [ANALYSTS]}, revokes={VIEWER: ["user:a@acme.example"]})
    )
    assert ga4.table.grants == {(VIEWER, ANALYSTS), (VIEWER, "user:by-hand@acme.example")}


@pytest.mark.parametrize("lack", ["setIamPolicy", "policy"])
def test_a_missing_role_is_named_while_readers_have_the_old_rows(standin, ga4, lack):
    ga4.build("select 1 as n")
    standin.catalog.denied = {f"bigquery.tables.{lack}"}
    ga4.table.row_policies = {"some": lack != "policy"}
    with pytest.raises(LatehitsError, match=r"roles/bigquery\.dataOwner.*see every row"):
        ga4.build("select 2 as n", replace(WHOLE, grants={VIEWER: [ANALYSTS]}))
    assert ga4.table.rows == [{"n": 1}]


def test_more_partitions_than_a_transaction_takes_are_refused_before_any_job(standin, ga4):
    ten_years = [date.fromordinal(DAY_1.toordinal() - n) for n in range(3650)]
    with pytest.raises(LatehitsError, match="102,200 partitions"):
        ga4.publish(*[Swap(MART, DRAFT, "day", ten_years)] * 28)
    assert standin.jobs == []


def test_descriptions_are_published_and_written_again_only_if_they_differ(standin, ga4):
    def published(swap):
        ga4.publish(swap)
        return ga4.table.properties["description"], [f.get("description") for f in ga4.table.fields]

    ga4.draft("select 1 as n, 2 as m")
    swap = replace(WHOLE, description="A mart.", columns={"n": "It's n."})
    assert published(swap) == ("A mart.", ["It's n.", None])
    longer = replace(swap, description="", columns={"m": "m" * 2000})
    assert published(longer) == ("A mart.", ["It's n.", "m" * 1024])
    standin.requests.clear()
    assert published(longer) == ("A mart.", ["It's n.", "m" * 1024])
    assert "PATCH" not in {method for method, _ in standin.requests}
