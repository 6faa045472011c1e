"""Writing one day's file so that a reader never sees half of it, or a change that is none."""

import filecmp
import uuid
from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq


def write_if_changed(path: Path, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> bool:
    """Replace `path` atomically, and say whether it changed.

    An equal file is left alone, because its modified time is part of the day's fingerprint.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with pq.ParquetWriter(draft, schema, store_schema=False) as writer:
            for batch in batches:
                writer.write_batch(batch)
        if path.exists() and filecmp.cmp(draft, path, shallow=False):
            return False
        draft.replace(path)
        return True
    finally:
        draft.unlink(missing_ok=True)
