"""An export with settings and a warehouse of its own, driven as a user would drive it."""

import os
import shutil
import sys
from pathlib import Path

import duckdb
import yaml

from benchmarks.exports import days_of
from benchmarks.usage import Usage, measure
from latehits.dates import ONE_DAY, DateRange
from latehits.settings.ga4 import Ga4Settings
from latehits.sources.export_folder import ExportFolder


class Site:
    def __init__(self, folder: Path, export: Path, **settings: object) -> None:
        self.folder, self.export, self.days = folder, folder / "export", days_of(export)
        self.window = DateRange(
            self.days.end - Ga4Settings().lookback_days * ONE_DAY, self.days.end
        )
        self.config, self.warehouse = folder / "latehits.yml", folder / "latehits.duckdb"
        self.export.mkdir(parents=True)
        for day, shard in ExportFolder(export).shards().items():
            # The window's files are copies, since they get restated.
            place = shutil.copy if day in self.window else os.symlink
            for file in map(Path, shard.files):
                place(file, self.export / file.name)
        ga4 = {"export": str(self.export), "schedule": None, "auto_reprocess_max_days": 0}
        self.config.write_text(yaml.safe_dump({"ga4": ga4 | settings}))

    def latehits(self, *words: object, repeat: int = 1) -> Usage:
        return measure(*self._command(*words), repeat=repeat)

    def reprocess(self, *options: object) -> Usage:
        return self.latehits("reprocess", self.days.start, self.days.end, *options)

    def build_directly(self) -> Usage:
        dates = self.days.start, self.days.end
        return measure(sys.executable, "-m", "benchmarks.direct", self.config, *dates)

    def restate_window(self) -> None:
        for file in self.export.iterdir():
            if not file.is_symlink():
                file.touch()

    def daily_run(self, *, is_changed: bool, repeat: int = 3) -> Usage:
        command = self._command("run", "--date", self.days.end)
        change = self.restate_window if is_changed else lambda: None
        return measure(*command, repeat=repeat, before_each=change)

    def bytes_in_use(self) -> int:
        with duckdb.connect(self.warehouse, read_only=True) as database:
            query = "select used_blocks * block_size from pragma_database_size()"
            return int(database.execute(query).fetchall()[0][0])

    def _command(self, *words: object) -> list[object]:
        return [sys.executable, "-m", "latehits", *words, "--config", self.config]
