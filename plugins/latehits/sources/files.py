"""A folder of files that carry their day in their name."""

import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from latehits.dates import parse_day
from latehits.errors import BadInput
from latehits.shards import Shard, best_per_day, fingerprint_of, part
from latehits.sources.data_files import content_of, entries_of, files_within, unlistable

# The plain names of GA4 shards, for a pipeline of your own. The built-in one uses `ExportFolder`.
GA4_SHARD_FILE = (
    r"events_(?:(?P<kind>fresh|intraday)_)?(?P<day>[0-9]{8})(?:[-_.]?[0-9]{12}|[-_.][0-9]{1,6})?"
    r"\.(?:parquet|(?:json|jsonl|ndjson)(?:\.gz)?)"
)


@dataclass(frozen=True)
class DatedFiles:
    """`pattern` matches a whole file name, with a group `day`. Other files are ignored."""

    folder: Path
    pattern: str

    @property
    def name(self) -> str:
        return str(self.folder)

    def shards(self) -> dict[date, Shard]:
        try:
            return best_per_day(_shard(*key, files) for key, files in self._files().items())
        except OSError as error:
            raise unlistable(error) from None

    def _files(self) -> dict[tuple[date, str], list[Path]]:
        files = defaultdict(list)
        for file in entries_of(self.folder):
            if match := re.fullmatch(self.pattern, file.name, re.IGNORECASE):
                try:
                    day = parse_day(match["day"])
                except BadInput:
                    continue
                files[day, (match.groupdict().get("kind") or "daily").lower()].append(file)
        return files


def _shard(day: date, kind: str, files: list[Path]) -> Shard:
    facts = [
        (file.name, stat.st_size, stat.st_mtime_ns) for file in files for stat in [file.stat()]
    ]
    size = sum(size for _, size, _ in facts)
    parts = dict(part(file.name, [*map(content_of, files_within(file))]) for file in files)
    names = tuple(map(str, files))
    return Shard(day, kind, fingerprint_of(facts), size, files[0].name, files=names, parts=parts)
