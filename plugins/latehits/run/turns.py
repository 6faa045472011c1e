"""One writer at a time, with daily runs ahead of reprocesses."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager

from latehits.warehouses.base import Lease

log = logging.getLogger("latehits")
# Short, because a waiter that is killed cannot withdraw its reservation.
_WAITING_SECONDS = 30


@contextmanager
def take_turn(lease: Lease, has_priority: bool, return_within: float = 0) -> Iterator[None]:
    """Wait for the lease and hold it. `return_within` keeps the next turn reserved that long."""
    renewed_at = None
    while not (lease.try_acquire() if has_priority else _acquire_unless_reserved(lease)):
        if renewed_at is None:
            log.info("Another run is writing. Waiting for a turn.")
        if renewed_at is None or time.monotonic() - renewed_at > _WAITING_SECONDS / 3:
            renewed_at = time.monotonic()
            if has_priority:
                lease.reserve(_WAITING_SECONDS)
        time.sleep(lease.poll_seconds)
    try:
        yield
    finally:
        try:
            if has_priority:
                lease.reserve(return_within)
        finally:
            lease.release()


def _acquire_unless_reserved(lease: Lease) -> bool:
    if lease.is_reserved() or not lease.try_acquire():
        return False
    # The last holder may have reserved its next turn just as it left.
    if lease.is_reserved():
        lease.release()
        return False
    return True
