"""Opens a DuckDB file, which other programs may hold, and says why if it cannot."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb
import tenacity

from latehits.errors import BadInput, LatehitsError

# A new file starts with three headers, and the first holds this mark after a checksum.
_HEADERS_BYTES, _MARK, _MARK_AT = 3 * 4096, b"DUCK", 8


@dataclass
class DatabaseFile:
    path: Path
    wait_seconds: float
    # What to read instead while the file is locked.
    fallback: Path | None = None

    def __post_init__(self) -> None:
        self._database: duckdb.DuckDBPyConnection | None = None
        self._can_write = False
        self._keepers = 0

    def exists(self) -> bool:
        """The stub that a full disk leaves of a new file does not count."""
        return self.path.exists() and not self._is_stub()

    @contextmanager
    def connect(self, *, read_only: bool) -> Iterator[duckdb.DuckDBPyConnection]:
        """Each connection has its own settings, and its end rolls back what is not committed."""
        try:
            with self.kept_open(), self._opened(read_only=read_only).cursor() as connection:
                yield connection
        except duckdb.Error as error:
            self.close()  # Some errors leave the database unusable until it is opened again.
            raise self._explained(error) from None

    @contextmanager
    def kept_open(self) -> Iterator[None]:
        """Opening the file takes longer than most of the statements that latehits sends."""
        self._keepers += 1
        try:
            yield
        finally:
            self._keepers -= 1
            if not self._keepers:
                self.close()

    def close(self) -> None:
        database, self._database = self._database, None
        if database:
            database.close()

    def _opened(self, *, read_only: bool) -> duckdb.DuckDBPyConnection:
        if not (self._database and (read_only or self._can_write)):
            self.close()
            patiently = tenacity.Retrying(
                retry=tenacity.retry_if_exception(_is_held),
                wait=tenacity.wait_random(0.005, 0.05),
                stop=tenacity.stop_after_delay(self.wait_seconds),
                reraise=True,
            )
            self._database = patiently(self._open, read_only=read_only)
            self._can_write = not read_only
        return self._database

    def _open(self, *, read_only: bool) -> duckdb.DuckDBPyConnection:
        config: dict[str, Any] = {
            "autoinstall_known_extensions": False,
            "python_enable_replacements": False,
        }
        if not read_only and self._is_stub():
            self.path.unlink()
        try:
            return duckdb.connect(self.path, read_only, config)
        except duckdb.IOException as error:
            if _is_held(error) and self.fallback and self.fallback.exists():
                return duckdb.connect(self.fallback, True, config)
            raise

    def _is_stub(self) -> bool:
        """Whether DuckDB began the file, and got no further than its headers."""
        with suppress(OSError):
            if self.path.is_file() and self.path.stat().st_size < _HEADERS_BYTES:
                content = self.path.read_bytes()
                return content[_MARK_AT:].startswith(_MARK) or not content.strip(b"\0")
        return False

    def _explained(self, error: duckdb.Error) -> LatehitsError:
        if _is_held(error):
            return LatehitsError(
                f"{self.path} is open in another program, and was still after"
                f" {self.wait_seconds:g} s. Close it there, or let the running build end,"
                f" and try again. DuckDB says: {error}"
            )
        if "not a valid DuckDB database" in str(error) or "sqlite_scanner" in str(error):
            return BadInput(f"{self.path} is no DuckDB file. Name another, or a new one.")
        return LatehitsError(f"DuckDB failed on {self.path}: {error}")


def _is_held(error: BaseException) -> bool:
    return isinstance(error, duckdb.IOException) and "lock on file" in str(error)
