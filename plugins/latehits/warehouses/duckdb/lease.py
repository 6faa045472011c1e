"""The right to write a DuckDB file."""

import fcntl
import os
import time
from datetime import UTC, datetime
from pathlib import Path

from latehits.errors import BadInput


class FileLease:
    """One process at a time can write a DuckDB file, so all its pipelines share this lease."""

    poll_seconds = 0.1

    def __init__(self, warehouse: Path) -> None:
        from filelock import FileLock

        # The operating system frees this lock when its holder dies.
        self._lock = FileLock(f"{warehouse}.lock")
        self._reservation = Path(f"{warehouse}.reserved")
        self._taken = Path(f"{warehouse}.taken")

    def try_acquire(self) -> bool:
        try:
            self._lock.acquire(blocking=False)
            self._taken.unlink(missing_ok=True)  # It may be another user's.
            self._taken.touch()
        except TimeoutError:
            return False
        except OSError as error:
            raise BadInput(
                f"Cannot write in {self._reservation.parent}: {error.strerror}."
                " Put the warehouse in a folder that you can write to."
            ) from None
        return True

    def release(self) -> None:
        self._taken.unlink(missing_ok=True)
        self._lock.release()

    def held_since(self) -> datetime | None:
        """A holder that was killed leaves its mark behind, but not its lock."""
        try:
            taken = datetime.fromtimestamp(self._taken.stat().st_mtime, UTC)
            with Path(self._lock.lock_file).open("rb") as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return taken
        except FileNotFoundError:
            pass
        return None

    def reserve(self, seconds: float) -> None:
        if seconds:
            # The expiry is the file's modified time, which a reader never sees half written.
            self._reservation.open("a").close()
            os.utime(self._reservation, (0, time.time() + seconds))
        else:
            self._reservation.unlink(missing_ok=True)

    def is_reserved(self) -> bool:
        try:
            return self._reservation.stat().st_mtime > time.time()
        except FileNotFoundError:
            return False
