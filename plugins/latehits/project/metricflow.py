"""Has MetricFlow write the SQL for the project's metrics. It needs the extra `metrics`."""

from collections.abc import Sequence
from datetime import datetime, time
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from metricflow.engine.metricflow_engine import MetricFlowEngine, MetricFlowQueryRequest
from metricflow.protocols.sql_client import SqlEngine
from metricflow.sql.render.big_query import BigQuerySqlPlanRenderer
from metricflow.sql.render.duckdb_renderer import DuckDbSqlPlanRenderer
from metricflow_semantics.errors.error_classes import MetricFlowException
from metricflow_semantics.model.dbt_manifest_parser import (
    parse_manifest_from_dbt_generated_manifest,
)
from metricflow_semantics.model.semantic_manifest_lookup import SemanticManifestLookup

from latehits.dates import DateRange
from latehits.errors import BadInput, suggestion

_DIALECTS = {
    "duckdb": (SqlEngine.DUCKDB, DuckDbSqlPlanRenderer),
    "bigquery": (SqlEngine.BIGQUERY, BigQuerySqlPlanRenderer),
}


class MetricFlow:
    def __init__(self, folder: Path, adapter: str) -> None:
        """`folder` holds what dbt has parsed."""
        stored = (folder / "semantic_manifest.json").read_text(encoding="utf-8")
        manifest = parse_manifest_from_dbt_generated_manifest(stored)
        engine, renderer = _DIALECTS[adapter]
        # It runs no query, so of a client it needs only the dialect.
        client: Any = SimpleNamespace(sql_engine_type=engine, sql_plan_renderer=renderer())
        self._engine = MetricFlowEngine(SemanticManifestLookup(manifest), client)
        self.descriptions = {
            each.name: each.description or ""
            for each in manifest.metrics
            if not each.type_params.is_private
        }

    def sql(
        self,
        names: Sequence[str],
        by: Sequence[str] = (),
        where: str = "",
        period: DateRange | None = None,
    ) -> str:
        for name in names:
            if name not in self.descriptions:
                raise BadInput(f"There is no metric {name}. {suggestion(name, self.descriptions)}")
        request = MetricFlowQueryRequest.create(
            metric_names=names,
            group_by_names=by,
            order_by_names=by,
            where_constraints=[where] if where else None,
            time_constraint_start=datetime.combine(period.start, time()) if period else None,
            time_constraint_end=datetime.combine(period.end, time()) if period else None,
        )
        try:
            return self._engine.explain(request).sql_statement.without_descriptions.sql
        except MetricFlowException as error:
            raise BadInput(f"MetricFlow refuses this query. {error}") from None
