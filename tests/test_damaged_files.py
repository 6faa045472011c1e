"""Files whose damage a listing does not show, in each kind of source on disk."""

import os
from datetime import date, datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from latehits.errors import BadInput
from latehits.settings.formats import CollectorSettings
from latehits.sources.event_files import EventFiles
from latehits.sources.export_folder import ExportFolder
from latehits.sources.telemetry import TelemetryFiles
from latehits.sources.user_exports import UserFiles

NOON = datetime(2024, 3, 1, 12)
# It has what each of the sources looks at. None of them looks at `note`.
ROW = {
    "event_name": "page_view",
    "event_timestamp": 1,
    "device_id": "a",
    "event_time": NOON,
    "inserted_at": NOON,
    "note": "text",
}
SOURCES = {
    "events_20240301.parquet": ExportFolder,
    "users_20240301.parquet": lambda folder: UserFiles.named(folder, "users"),
    "records.parquet": TelemetryFiles,
    "hits.parquet": lambda folder: EventFiles(folder, CollectorSettings().layout),
}


@pytest.mark.parametrize("name", SOURCES)
def test_a_spoiled_column_behind_a_sound_footer_is_named(tmp_path, name):
    file, source = tmp_path / name, SOURCES[name](tmp_path)

    def fault():
        return source.inspected(source.shards()[date(2024, 3, 1)]).fault

    pq.write_table(pa.Table.from_pylist([ROW]), file, use_dictionary=False)
    assert fault() == ""

    note = pq.read_metadata(file).row_group(0).column(len(ROW) - 1)
    with file.open("r+b") as stream:
        stream.seek(note.data_page_offset)
        stream.write(b"\xff" * note.total_compressed_size)
    assert f"Cannot read {file}" in fault()
    assert "Extract it again" in fault()


@pytest.mark.parametrize("name", ["records.parquet", "hits.parquet"])
def test_a_pipe_is_refused_and_not_waited_on(tmp_path, name):
    os.mkfifo(tmp_path / name)
    with pytest.raises(BadInput, match=f"{name} is not a regular file"):
        SOURCES[name](tmp_path).shards()
