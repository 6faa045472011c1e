"""The dbt project that ships with latehits, with the user's models and source categories added."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from latehits.errors import BadInput
from latehits.plan.graph import Graph
from latehits.project.custom_folder import laid_in, read_folder
from latehits.project.custom_yaml import with_entries_joined
from latehits.project.dbt_project import DbtProject
from latehits.project.source_categories import merged_seed
from latehits.resources import resource
from latehits.settings import Settings
from latehits.settings.formats import Format

_FOLDER = resource("dbt")
EXAMPLE = "models/custom/fct_content_events"
_SEED = "seeds/ga4_source_categories.csv"
# Where the data is has no bearing on the manifest.
_LOCATIONS = ("properties", "telemetry_source")
# A custom column travels beside the columns of these models, and their working columns.
_PASSES_THEM_ON = re.compile(rb"custom_columns\(|sessions\.\*")
_WORKING_COLUMNS = (
    "activity_at", "activity_date", "ads_channel", "ended_timestamp",
    "escaped_query", "event_number", "follows_a_session", "follows_a_view", "is_ad_click",
    "is_arrival", "is_bot_event", "is_internal_event", "is_marked_bot", "is_marked_engaged",
    "is_page_view", "is_purchase", "is_recorded_ad", "is_screen_view", "is_session",
    "is_unattended", "left_out", "listed_source", "session_gap_seconds", "session_scope",
    "source_category", "started_timestamp", "touch", "touch_campaign", "touch_content",
    "touch_medium", "touch_origin", "touch_rank", "touch_source", "touch_term",
)  # fmt: skip


@dataclass(frozen=True, kw_only=True)
class BundledProject(DbtProject):
    settings: Settings
    folder: Path = _FOLDER

    reuses_manifest = True

    def files(self) -> dict[str, bytes]:
        files = super().files()
        self._check_custom_columns(files)
        if categories := self.settings.ga4.source_categories:
            files[_SEED] = merged_seed(files[_SEED], categories)
        if not self.settings.example_model:
            files = {name: each for name, each in files.items() if not name.startswith(EXAMPLE)}
        if self.settings.custom_models:
            files = self._with_custom(files, self.settings.custom_models)
        # Kept out of models/, where it would replace the overview of a project that installs ours.
        overview = files.pop("overview.md")
        if not any(b"__overview__" in each for n, each in files.items() if n.endswith(".md")):
            files["models/overview.md"] = overview
        return files

    def shaping_settings(self) -> Mapping[str, Any]:
        return {key: value for key, value in self.vars["latehits"].items() if key not in _LOCATIONS}

    def _with_custom(self, files: Mapping[str, bytes], folder: Path) -> dict[str, bytes]:
        own, ga4 = read_folder(folder), self.settings.ga4
        if ga4.source_categories:  # They may be kept there too, and are no seed of their own.
            categories = ga4.source_categories.file.read_bytes()
            own = {name: content for name, content in own.items() if content != categories}
        if any(Path(name).name == f"{Path(EXAMPLE).name}.sql" for name in own):
            files = {name: each for name, each in files.items() if not name.startswith(EXAMPLE)}
        metrics = self.settings.telemetry.metrics if self.settings.telemetry else []
        added = [
            f"{kind}_{each.name}" for each in metrics for kind in ("last", "min", "max", "avg")
        ]
        return with_entries_joined(
            laid_in(files, own), [*added, *(str(e.column) for e in ga4.custom_columns)]
        )

    def _check_custom_columns(self, files: Mapping[str, bytes]) -> None:
        has_streams = any(each.stream for each in self.settings.ga4.properties)
        folders = {"ga4", "events", "sessions", "commerce", "core", *["arrivals"] * has_streams}
        taken = set(_WORKING_COLUMNS)
        for name, sql in files.items():
            is_model = name.startswith("models/") and name.endswith(".sql")
            if is_model and Path(name).parent.name in folders and _PASSES_THEM_ON.search(sql):
                described = files.get(name.removesuffix("sql") + "yml", b"").decode()
                taken.update(re.findall(r"- name: (\w+)", described))
        for custom in self.settings.ga4.custom_columns:
            if custom.column in taken:
                raise BadInput(
                    f"ga4.custom_columns: latehits has a column {custom.column} of its own."
                    f" Add `column: custom_{custom.column}` to give yours another name."
                )


def part_of(graph: Graph, pipeline: str) -> Graph:
    """A pipeline's models: all that its source feeds, and what those need. GA4 takes any others."""

    def fed_by(*sources: str) -> set[str]:
        readers = [name for name, model in graph.models.items() if {*sources} & {*model.sources}]
        return set(graph.downstream(readers))

    ga4, telemetry = fed_by(*get_args(Format)), fed_by("telemetry")
    if both := ga4 & telemetry:
        raise BadInput(
            f"{min(both)} reads both GA4 and telemetry, whose days are built apart, so it could not"
            " be kept equal to a rebuild. Join them in a view outside latehits."
        )
    others = set(graph.models) - graph.upstream(telemetry)
    return graph.only(graph.upstream(telemetry if pipeline == "telemetry" else others))
