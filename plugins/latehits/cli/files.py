"""Files that commands write for the user."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from latehits.errors import BadInput


@contextmanager
def writing(file: Path) -> Iterator[Path]:
    """Makes the file's folder, and explains a failure to write there."""
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        yield file
    except OSError as error:
        reason = f"{error.filename} is no folder" if isinstance(error, FileExistsError) else None
        raise BadInput(
            f"Cannot write {file}: {reason or error.strerror}. Choose a path that you can write to."
        ) from None
