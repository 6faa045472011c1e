"""One property on the engine in memory, for what is about runs and not about dbt."""

import uuid

from latehits.pipeline import Pipeline
from latehits.settings import PipelineSettings
from latehits.shards import Shard
from latehits.timeline import Property
from tests.promise.memory.engine import Engine
from tests.promise.memory.history import Export
from tests.promise.memory.models import BAD, Project
from tests.promise.memory.warehouse import MemoryWarehouse
from tests.support.orders import ago


class InMemory:
    """Its export starts with so many sound days, up to yesterday."""

    def __init__(self, days):
        self.export, self.warehouse = Export("orders"), MemoryWarehouse()
        self.write(*range(1, days + 1))

    def write(self, *days_ago, content="sound"):
        for day in map(ago, days_ago):
            self.export.listed[day] = Shard(day, "daily", uuid.uuid4().hex, 1, content)

    def spoil(self, days_ago):
        """So that it fails the blocking test is_sound."""
        self.write(days_ago, content=BAD)

    def remove(self, *days_ago):
        for day in map(ago, days_ago):
            del self.export.listed[day]

    def pipeline(self, **settings):
        return Pipeline(
            name="orders",
            properties=[Property(self.export)],
            project=Project(),
            part=lambda whole: whole.only(whole.upstream(["facts"])),
            warehouse=self.warehouse,
            settings=PipelineSettings(**settings),
            build=Engine(self.warehouse).build,
        )
