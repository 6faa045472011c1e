"""Reads one property's figures for a period and the one before, and keeps each query."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from latehits.dates import ONE_DAY, DateRange
from latehits.report.metrics import Metric, Source, metrics
from latehits.run.status import Status
from latehits.warehouses.base import Row

Values = dict[str, float | None]


@dataclass
class Line:
    """The metrics of one channel, day or the like."""

    key: tuple[Any, ...]
    now: Values
    before: Values

    def change(self, name: str) -> float:
        return (self.now.get(name) or 0) - (self.before.get(name) or 0)


@dataclass
class Table:
    lines: list[Line] = field(default_factory=list)
    # By each metric that could be read.
    queries: dict[str, str] = field(default_factory=dict)

    @property
    def used(self) -> set[str]:
        """The metrics with anything to show."""
        return {n for e in self.lines for n, value in (*e.now.items(), *e.before.items()) if value}

    def filled(self, read: Values) -> Values:
        values = {name: read.get(name, metrics()[name].empty) for name in self.queries}
        # Null is for orders of which no amount is known.
        if values.get("orders") == 0 and "revenue" in values:
            values["revenue"] = 0
        return values

    def ranked(self, *names: str) -> list[Line]:
        """Those with anything in the period, the largest first."""
        lines = sorted((e for e in self.lines if any(e.now.values())), key=lambda e: str(e.key))
        return sorted(lines, key=lambda each: [-(each.now.get(name) or 0) for name in names])


@dataclass(frozen=True)
class Figures:
    status: Status
    property_id: str
    period: DateRange
    before: DateRange | None
    # The tables that were built by older SQL, and lack a column that is needed.
    outdated: set[str] = field(default_factory=set)

    @property
    def days(self) -> DateRange:
        return DateRange((self.before or self.period).start, self.period.end)

    def table(self, names: Sequence[str], *by: str) -> Table:
        """One query for each model. `day` stands for the date."""
        sources: dict[Source, list[Metric]] = defaultdict(list)
        for name in names:
            sources[metrics()[name].source].append(metrics()[name])
        table, found = Table(), dict[tuple[Any, ...], dict[bool, Values]]({} if by else {(): {}})
        for source, own in sources.items():
            sql = self._sql(source, own, by) if self.is_built(source.model) else ""
            if not sql or (rows := self.rows(source.model, sql)) is None:
                continue
            table.queries |= {each.name: sql for each in own}
            for row in rows:
                periods = found.setdefault(tuple(row[each] for each in by), {})
                periods.setdefault(row["is_current"], {}).update({m.name: row[m.name] for m in own})
        for key, periods in found.items():
            now, before = (table.filled(periods.get(each, {})) for each in (True, False))
            table.lines.append(Line(key, now, before if self.before else {}))
        return table

    def is_built(self, name: str) -> bool:
        models = self.status.state.graph.models
        return name in models and self.status.state.has_table(models[name])

    def relation(self, name: str) -> str:
        return str(self.status.state.graph.models[name].relation)

    @property
    def is_own(self) -> str:
        return f"property_id = {self.status.pipeline.warehouse.literal(self.property_id)}"

    def rows(self, name: str, sql: str) -> list[Row] | None:
        warehouse, model = self.status.pipeline.warehouse, self.status.state.graph.models[name]
        needed = model.columns.keys() & re.findall(r"\w+", sql)
        if needed.difference(warehouse.columns(model.place)):
            self.outdated.add(name)
            return None
        return warehouse.query(sql)

    def _sql(self, source: Source, own: Sequence[Metric], by: Sequence[str]) -> str:
        model, rows = self.status.state.graph.models[source.model], self.relation(source.model)
        conditions = [self.is_own, source.condition, between(source.date, self.days)]
        if source.date != model.date_column:  # So that BigQuery reads only these partitions.
            stored = DateRange(self.days.start, self.days.end + model.later * ONE_DAY)
            conditions.append(between(str(model.date_column), stored))
        if of_session := [each for each in by if each != "day" and each not in model.columns]:
            rows += (
                f"\nleft join (\n    select session_key, {', '.join(of_session)}"
                f" from {self.relation('fct_sessions')}"
                f"\n    where {between('session_date', self.days)}\n) as visits using (session_key)"
            )
        groups = [f"{source.date} >= date '{self.period.start}' as is_current"]
        groups += [f"{source.date} as day" if each == "day" else each for each in by]
        columns = ",\n    ".join([*groups, *(f"{each.sql} as {each.name}" for each in own)])
        where = "\n    and ".join(conditions)
        numbers = ", ".join(str(n + 1) for n in range(len(groups)))
        return f"select\n    {columns}\nfrom {rows}\nwhere {where}\ngroup by {numbers}"


def between(column: str, days: DateRange) -> str:
    return f"{column} between date '{days.start}' and date '{days.end}'"
