"""What a dbt build did."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from latehits.dates import DateRange
from latehits.plan.graph import Graph
from latehits.shards import fingerprint_of

_FRAMING = re.compile(r"^.*\bError(?: in .*)?$|^\s*compiled code at .*$", re.MULTILINE)


@dataclass(frozen=True)
class NodeResult:
    status: str
    message: str
    failing_rows: int
    bytes_billed: int
    seconds: float = 0
    # The query of a view, as dbt compiled it.
    sql: str = ""


@dataclass(frozen=True)
class Failure:
    model: str
    # The model, or the test of it, that failed.
    node: str
    message: str
    # The same for every model, range and attempt that fails for one reason.
    cause: str
    stored_in: str | None = None

    def sentence(self, dates: DateRange) -> str:
        stored = f" They are in {self.stored_in}." if self.stored_in else ""
        return f"{self.node} failed on {dates}: {self.message}{stored}"


@dataclass(frozen=True)
class Outcome:
    results: Mapping[str, NodeResult]
    # Why dbt stopped without results.
    error: str | None = None

    @property
    def bytes_billed(self) -> int:
        return sum(result.bytes_billed for result in self.results.values())

    def rebuilt(self, graph: Graph, models: Collection[str]) -> list[str]:
        """The models that were written and that no test of theirs blocks."""
        return [
            model
            for model in models
            if all(
                node in self.results and self.results[node].status in ("success", "pass", "warn")
                for node in (model, *(test.name for test in graph.tests_of([model])))
            )
        ]

    def failures(self, graph: Graph, models: Collection[str]) -> list[Failure]:
        """At least one, unless every model was rebuilt."""
        found = []
        for node, result in self.results.items():
            test = graph.tests.get(node)
            model = graph.owner(test) if test else node
            if test and result.status == "fail":
                message = f"{result.failing_rows:,} rows fail this blocking test."
                found.append(Failure(model, node, message, f"test/{model}", test.stored_in))
            elif result.status == "error":
                found.append(_error(model, node, result.message))
        missed = [model for model in models if model not in self.rebuilt(graph, [model])]
        if missed and not found:
            return [_error(missed[0], missed[0], self.error or "dbt stopped before it was done.")]
        return found


def _error(model: str, node: str, message: str) -> Failure:
    gist = (_FRAMING.sub("", message).strip() or message).partition("\n")[0]
    # Dates, sizes, positions and job ids differ from one attempt to the next.
    stable = re.sub(rf"\b{re.escape(node)}\b|[\w-]*\d[\w-]*", "", gist[:500])
    text = re.sub(r"\n\s*compiled code at .*", "", message).strip()
    return Failure(model, node, text, f"error/{fingerprint_of(stable)}")
