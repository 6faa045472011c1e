"""Does what dbt and the macros do with a plan, to tables in memory."""

from datetime import date

from latehits.dates import DateRange
from latehits.plan.graph import Place
from latehits.project.outcome import NodeResult, Outcome
from tests.promise.memory.models import ALL, BAD, Row, rows_of


def days_of(ranges):
    return {day for ends in ranges for day in DateRange(*map(date.fromisoformat, ends))}


class Engine:
    def __init__(self, warehouse):
        self.warehouse = warehouse
        # The model that fails, and a function to call once in the middle of a build.
        self.failing = self.meanwhile = None
        self.builds, self.shards_read = 0, []

    def build(self, project, models, tests, *, run_vars, aside, **_):
        self.builds += 1
        plan, results, stopped = run_vars["latehits_plan"], {}, set()
        steps = [(model.name, model) for model in models]
        steps += [(test.attached_to, None) for test in tests if test.attached_to not in dict(steps)]
        for name, model in steps:
            if model and stopped.intersection(model.parents):
                results[name] = NodeResult("skipped", "", 0, 0)
            elif model and name == self.failing:
                results[name] = NodeResult("error", "It broke.", 0, 0)
            elif model:
                results[name] = NodeResult(
                    "success", "", 0, 0, sql=self._draft(project, plan, name)
                )
            if model and results[name].status != "success":
                stopped.add(name)
                continue
            for test in (each for each in tests if each.attached_to == name):
                bad = sum(
                    r.content == BAD for t in self.warehouse.data[aside[name]].values() for r in t
                )
                results[test.name] = NodeResult("fail" if bad else "pass", "", bad, 0)
                stopped.update([name] * bool(bad))
        if self.meanwhile:
            meanwhile, self.meanwhile = self.meanwhile, None
            meanwhile()
        return Outcome(results)

    def _draft(self, project, plan, name):
        self.warehouse.before_write()
        spec, entry = project.specs[name], plan["models"][name]
        draft, sql = Place(*entry["draft"]), ""
        if spec.shape == "view":
            self.warehouse.views[draft] = sql = str(spec.edition)
        elif spec.shape == "seed":
            self.warehouse.data[draft] = {ALL: spec.edition}
        elif name == "staging":
            self.warehouse.data[draft] = self._staged(plan, entry, spec)
        else:
            parents = [self._read(project, plan, each, name) for each in spec.parents]
            days = [ALL] if spec.shape == "whole" else days_of(entry["writes"])
            rows = {day: rows_of(name, spec, parents, day) for day in days}
            self.warehouse.data[draft] = {day: each for day, each in rows.items() if each}
        if entry["view"]:
            self.warehouse.views[Place(*entry["view"])] = "a view of the draft"
        return sql

    def _staged(self, plan, entry, spec):
        rows = {}
        for shard in plan["shards"]:
            day = date.fromisoformat(shard["day"])
            self.shards_read.append((shard["property_id"], day))
            row = Row(shard["property_id"], day, shard["name"], ("staging", spec.edition))
            rows.setdefault(day, set()).add(row)
        published = self.warehouse.data.get(Place("main", "staging"), {})
        for property_id, ranges in entry["kept"].items():
            for day in days_of(ranges):
                kept = {each for each in published.get(day, ()) if each.property_id == property_id}
                rows.setdefault(day, set()).update(kept)
        return {day: frozenset(each) for day, each in rows.items() if each}

    def _read(self, project, plan, name, reader):
        """What `ref` gives."""
        spec, entry, place = project.specs[name], plan["models"].get(name), Place("main", name)
        if spec.shape == "view":
            if not entry:  # The published view, as it was last defined.
                spec = type(spec)(spec.parents, edition=int(self.warehouse.views[place]))
            source = self._read(project, plan if entry else {"models": {}}, spec.parents[0], name)
            return {day: rows_of(name, spec, [source], day) for day in source}
        table = self.warehouse.data[Place(*entry["draft"]) if entry else place]
        if spec.shape == "seed":
            return table[ALL]
        if entry and entry["view"] and reader not in entry["covers"]:
            written = days_of(entry["writes"])
            published = self.warehouse.data.get(place, {})
            return {day: rows for day, rows in published.items() if day not in written} | table
        return table
