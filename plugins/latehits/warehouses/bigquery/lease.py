"""The right to write a pipeline's tables: held for a term, and renewed while its holder lives."""

import logging
import signal
import threading
import time
import uuid
from contextlib import ExitStack, suppress
from datetime import UTC, datetime

from latehits.errors import LatehitsError
from latehits.plan.graph import Place
from latehits.warehouses.bigquery.names import WRITER
from latehits.warehouses.bigquery.register import Register, Value
from latehits.warehouses.bigquery.session import Session

log = logging.getLogger("latehits")

# In shares of a term. The last quarter allows for clocks that differ, and for stopping dbt.
_RENEW_AFTER, _GIVE_UP_AFTER = 0.25, 0.75


class TableLease:
    """Its register holds `holder`, `since`, `until`, and the `writers` whose jobs may run."""

    poll_seconds = 2.0

    def __init__(self, session: Session, pipeline: str) -> None:
        self._session, self.pipeline = session, pipeline
        self._term = session.settings.lease_seconds
        self._lease = Register(session, Place(session.ledger_dataset, f"ops_lease_{pipeline}"))
        # A table of its own, so that waiters do not use up the holder's rate limit.
        self._reservation = Register(
            session, Place(session.ledger_dataset, f"ops_lease_{pipeline}_next")
        )
        self._id = ""
        self._is_held = self._leaves_jobs = False
        self._safe_until = 0.0
        self._holding = ExitStack()

    def try_acquire(self) -> bool:
        self._id = uuid.uuid4().hex
        labels = self._session.labels | {WRITER: self._id}

        def claim(lease: Value) -> Value:
            if lease.get("until", 0) > time.time():
                return lease
            abandoned = lease.get("writers", [])
            return {
                "holder": self._id,
                "since": time.time(),
                "until": time.time() + self._term,
                "writers": [*abandoned, labels],
                "abandoned": abandoned,
            }

        lease = self._lease.update(claim)
        if not self._note(lease):
            return False
        self._session.labels[WRITER] = self._id
        self._hold()
        try:
            for writer in lease["abandoned"]:
                log.info("The run %s ended while writing. Cancelling its jobs.", writer["run"])
                self._session.cancel_jobs(writer)
        except BaseException:
            self.leave_jobs_to_next_holder()
            self.release()
            raise
        return True

    def release(self) -> None:
        def free(lease: Value) -> Value:
            if lease.get("holder") != self._id:
                return lease
            return {"writers": lease["writers"]} if self._leaves_jobs else {}

        self._is_held = False
        self._holding.close()
        if time.time() > self._safe_until:
            # The register still names this writer, so the next holder cancels what is left.
            raise self._lost() from None
        self._lease.update(free)

    def leave_jobs_to_next_holder(self) -> None:
        """For a holder that failed to cancel them."""
        self._leaves_jobs = True

    def check(self) -> None:
        """Raises if this process took the lease and can no longer be sure of it."""
        if self._is_held and time.time() > self._safe_until:
            raise self._lost()

    def reserve(self, seconds: float) -> None:
        self._reservation.update(lambda _: {"until": time.time() + seconds} if seconds else {})

    def is_reserved(self) -> bool:
        return bool(self._reservation.read().get("until", 0) > time.time())

    def held_since(self) -> datetime | None:
        """A holder that was killed counts until its term ends. The first release noted no start."""
        lease = self._lease.read()
        is_held = lease.get("until", 0) > time.time()
        return datetime.fromtimestamp(lease.get("since", 0), UTC) if is_held else None

    def _note(self, lease: Value) -> bool:
        is_ours = lease.get("holder") == self._id
        self._safe_until = lease["until"] - self._term * (1 - _GIVE_UP_AFTER) if is_ours else 0
        return is_ours

    def _hold(self) -> None:
        self._is_held, self._leaves_jobs = True, False
        released = threading.Event()
        threading.Thread(target=self._renew, args=(released,), daemon=True).start()
        can_interrupt = threading.current_thread() is threading.main_thread()
        if can_interrupt:
            before = signal.signal(signal.SIGUSR1, self._interrupt)
            self._holding.callback(signal.signal, signal.SIGUSR1, before)
        # A thread of its own, since a renewal can hang for longer than the term.
        watch = threading.Thread(target=self._watch, args=(released, can_interrupt), daemon=True)
        watch.start()
        self._holding.callback(watch.join)
        self._holding.callback(released.set)

    def _renew(self, released: threading.Event) -> None:
        def extend(lease: Value) -> Value:
            is_ours = lease.get("holder") == self._id and time.time() < self._safe_until
            return lease | {"until": time.time() + self._term} if is_ours else lease

        while not released.wait(self._term * _RENEW_AFTER):
            with suppress(LatehitsError):  # There is time for another attempt.
                lease = self._lease.update(extend)
                if not released.is_set():
                    self._note(lease)

    def _watch(self, released: threading.Event, can_interrupt: bool) -> None:
        while not released.wait(0.5):
            if time.time() > self._safe_until:
                if can_interrupt:
                    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGUSR1)
                return

    def _interrupt(self, *_: object) -> None:
        """dbt carries on after any error, but on this one it stops and cancels its jobs."""
        if self._is_held and time.time() > self._safe_until:
            raise KeyboardInterrupt

    def _lost(self) -> LatehitsError:
        return LatehitsError(
            f"This run could not renew its lease ({'.'.join(self._lease.place)}), so"
            " it stopped writing: another run may have taken over. Check that this machine stays"
            " awake and can reach BigQuery, then run again."
        )
