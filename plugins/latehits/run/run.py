"""The run: list the sources, plan, then draft, audit and publish each batch, and close.

The command line calls `carry_out`. Each Airflow task calls one of its steps.
"""

import logging
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, timedelta

from latehits.alerts.oncall import OnCall
from latehits.commands import reprocess_command
from latehits.dates import in_words
from latehits.errors import BadInput, LatehitsError
from latehits.facts import Attempt, Check, Erased
from latehits.ledger.migrations import upgrade
from latehits.ledger.store import table_of
from latehits.pipeline import Pipeline
from latehits.plan import batches as batching
from latehits.plan.attempts import troubles
from latehits.plan.batches import Batch
from latehits.plan.plan import Plan
from latehits.plan.planning import plan_batch
from latehits.plan.request import Request
from latehits.plan.state import State
from latehits.run import outcome
from latehits.run.attempt import Attempting
from latehits.run.building import Building, OnResult
from latehits.run.caller import Caller
from latehits.run.erase.sweep import finish_erasures, follow_renames
from latehits.run.outcome import RunFailed
from latehits.run.publishing import Publishing
from latehits.run.turns import take_turn
from latehits.timeline import Timeline

log = logging.getLogger("latehits")
_OLDEST_LISTING = timedelta(minutes=10)


@dataclass
class Run:
    pipeline: Pipeline
    request: Request
    caller: Caller
    on_call: OnCall | None = None
    # Hears of each plan as its build starts, and returns what hears of each model and test.
    watch: Callable[[Plan], OnResult] | None = None
    say: Callable[[str], None] = field(default=lambda text: log.info("%s", text))
    # How long a daily run keeps its place in the queue for the lease, between two of its tasks.
    return_within: float = 0
    # Whether a step has died in another process, where the ledger may show nothing of it.
    has_crashed: bool = False
    has_begun: bool = False
    listing: list[Timeline] = field(default_factory=list)
    _turns: int = field(default=0, init=False)

    def __post_init__(self) -> None:
        if last_day := (self.request.dates.end if self.request.dates else self.caller.day):
            self.pipeline.refuse_future(last_day)
        self.pipeline.graph.select(self.request.select)
        self.pipeline.warehouse.label_jobs(self.labels)

    def carry_out(self) -> State:
        """Raises `RunFailed` unless it has done all that it was asked."""
        state = self.state()
        if not (self.request.dates or state.days_with_data or state.attempts):
            advice = "Check the location, and that the export has begun."
            raise BadInput(f"{batching.extent_of(state)} {advice}")
        tried = self.build_until_failure(self.batches(state))
        state = self.state() if tried else state
        # Healing follows however the recent days ended: they may be the ones that keep failing.
        if self.request.kind == "daily" and (healing := self.healing(state, tried)):
            self.say(f"Healing days that are new, restated or unfinished within {healing.dates}.")
            self.go_on_with(healing)
        return self.close()

    # The steps

    def list_events(self) -> list[Timeline]:
        """With no look at the warehouse."""
        if not self.listing:
            self.listing += self.pipeline.list_events(self.caller.day, self.caller.as_of)
        return [each for each in self.listing if not each.feed]

    def batches(self, state: State | None = None) -> list[Batch]:
        state = state or self.state()
        if self.request.dates:
            if spared := batching.spared_by_pruning(self.request, state):
                self.request = replace(self.request, only_outstanding=True)
                self.say(
                    f"This prunes only what the settings no longer cover. The expired rows of"
                    f" {in_words(spared)} stay, unless you then run it again."
                )
            return batching.batches_of(self.request, state, self.pipeline.warehouse.most_shards)
        batch = batching.recent_batch(self.request, state, self._always_rebuilt(state))
        return [batch] if batch else []

    def build(self, batch: Batch) -> Attempting:
        """A failure is in the result's `record`. What it does not hold back is published."""
        with self.turn():
            plan = plan_batch(self.state(batch.days), batch)
            building = Building(self.pipeline, self.caller.id, self.labels, plan)
            attempt = Attempting(self.caller, building)
            attempt.begin()
            self.has_begun = True
            building.draft_and_audit(self.watch and self.watch(plan))
            attempt.publish()
            if building.write_in_place():
                attempt.publish()
            attempt.end()
        return attempt

    def healing(self, state: State, tried: Collection[date]) -> Request | None:
        most_days = self.pipeline.settings.auto_reprocess_max_days
        return batching.healing_of(state, most_days, tried)[0]

    def close(self) -> State:
        """Builds what was put off, lets readers have it, and alerts. Raises `RunFailed`."""
        with self.turn():
            state = self.state()
            if outcome.has_only_failed_on_files(self.attempts(state)):
                self._load_what_was_unreadable()
                state = self.state()
            if batch := batching.closing_batch(self.request, state, self.caller.id):
                self.say("Building what the run had put off to its later batches.")
                state = self.build(batch).state
            state = self._explain_checks(self.note_unreadable(state))
            try:
                if self.on_call:
                    state = self._mark_the_dead(state, self.on_call)
                    self.on_call.review(state, self.request, self.troubles(state))
                state = finish_erasures(self.pipeline, state)
            finally:
                self.pipeline.warehouse.share()
        if failed := self.troubles(state):
            raise RunFailed(failed, self.way_on(failed[0]))
        return state

    # Their parts

    def build_until_failure(self, batches: Sequence[Batch]) -> set[date]:
        for line in outcome.skipped(self.request, batches):
            self.say(line)
        for number, batch in enumerate(batches, 1):
            record = self.build(batch).record
            if record.failures:
                self.say(f"Stopped at batch {number} of {len(batches)}; earlier ones stay.")
                break
            self.say(f"[{number}/{len(batches)}] {outcome.of_batch(record)}")
        return {day for each in batches for day in each.days}

    def go_on_with(self, request: Request) -> None:
        """Under the same id, so that all is undone together."""
        run = replace(self, request=request)
        run._turns = self._turns
        run.build_until_failure(run.batches())

    def note_unreadable(self, state: State) -> State:
        """A file that the run was to load and could not fails it, as a model would."""
        own = self.attempts(state)
        state = self.pipeline.inspected(state, {day for each in own for day in each.days})
        facts = outcome.of_files(self.caller, self.request, state, own)
        return self.pipeline.ledger.record(state, facts)

    def way_on(self, failed: Attempt) -> str:
        return reprocess_command(self.pipeline, self.request.resumed(failed.dates))

    def state(self, inspecting: Collection[date] = ()) -> State:
        """The ledger as it is now, beside one listing for as long as that can be trusted."""
        pipeline = self.pipeline
        self.list_events()  # First, so that a wrong folder is refused before any file is made.
        with self.turn():
            state = pipeline.stored_state(self.listing)
            listed_at = self.listing[0].now
            # Another run may have loaded a newer shard than this listing knows of.
            others = (each for each in state.attempts if each.run_id != self.caller.id)
            is_old = datetime.now(UTC) - listed_at > _OLDEST_LISTING
            if is_old or any(each.started_at > listed_at for each in others):
                self.listing.clear()
            if not any(each.feed for each in self.listing):
                self.listing += pipeline.list_feeds(self.list_events())
            state = replace(state, listing=list(self.listing))
            if state.attempts and not all(m.is_direct for m in state.graph.models.values()):
                pipeline.warehouse.prepare(table_of(Erased))
            if facts := upgrade(state):
                state = Publishing(pipeline, state, "upgrade").commit(facts)
            follow_renames(pipeline, state)
            return pipeline.inspected(state, inspecting)

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Holds the lease. A daily run goes ahead of a reprocess's next batch."""
        warehouse = self.pipeline.warehouse
        with ExitStack() as held:
            if not self._turns:
                lease = warehouse.lease(self.pipeline.name)
                held.enter_context(take_turn(lease, self.request.is_scheduled, self.return_within))
                held.enter_context(warehouse.kept_open())
            self._turns += 1
            try:
                yield
            finally:
                self._turns -= 1

    @property
    def labels(self) -> dict[str, str]:
        return self.caller.labels(self.pipeline.name, self.request.operation)

    def _explain_checks(self, state: State) -> State:
        """In the ledger, so that showing an incident costs no query."""
        own = (each for each in state.facts.of(Check) if each.run_id == self.caller.id)
        failing = [each for each in own if each.failing_rows and each.level != "block"]
        if failing and (explain := self.pipeline.explain):
            try:
                explained = explain(self.pipeline.warehouse, state, failing)
            except LatehitsError as error:  # The alerts must go out all the same.
                log.warning("The failing tests could not be explained: %s", error)
            else:
                return self.pipeline.ledger.record(state, explained)
        return state

    def _mark_the_dead(self, state: State, on_call: OnCall) -> State:
        """Whoever has the lease knows that a batch which is still running has died."""
        dead = [replace(e, status="interrupted") for e in state.attempts if e.status == "running"]
        on_call.note_crashes(dead)
        return self.pipeline.ledger.record(state, dead) if dead else state

    def attempts(self, state: State) -> list[Attempt]:
        return [each for each in state.attempts if each.run_id == self.caller.id]

    def troubles(self, state: State) -> list[Attempt]:
        """What keeps it from having succeeded."""
        found = troubles(self.attempts(state))
        if self.has_crashed and not found:
            dates = self.request.dates or state.events[0].lookback
            return [self.caller.attempt(self.request, dates, status="interrupted")]
        return found

    def _always_rebuilt(self, state: State) -> list[str]:
        """The models that a daily run cannot take to be unchanged over the lookback."""
        window = batching.window_of(self.request, state) or ()
        return state.graph.downstream(
            [
                name
                for name, model in state.graph.models.items()
                if self.request.kind == "daily"
                if self.pipeline.settings.always_rebuild_lookback
                or model.is_volatile
                or (
                    model.outside_tables
                    and any(day in window for day in state.stale[name].values())
                )
            ]
        )

    def _load_what_was_unreadable(self) -> None:
        """For a retry of the last step: the file may have been replaced, and hold any days."""
        if self.request.dates:
            self.go_on_with(replace(self.request, only_outstanding=True))
        elif healing := self.healing(self.state(), ()):
            self.go_on_with(healing)
