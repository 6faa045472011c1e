"""What a person sees while working on a model."""

from latehits.cli.dbt_command import invoke
from latehits.cli.options import compile_if_outdated
from latehits.facts import Check
from latehits.project.dbt_project import DbtProject
from tests.support.small import WINDOW, Small, day

FROM_STAGING = " from {{ ref('staged') }} where day {{ window.reads }}"
CUSTOM = {
    "wide.sql": "{% set window = date_window('day', earlier=2, later=2) %} select *" + FROM_STAGING,
    "mine.sql": WINDOW + "select day, page, user_id" + FROM_STAGING,
    "mine.yml": """
        models:
          - name: mine
            columns:
              - name: user_id
                data_tests:
                  - not_null: {name: has_user, config: &warn {severity: warn, store_failures: true}}
              - name: page
                data_tests:
                  - unique: {name: is_once, config: *warn}
                  - accepted_values: {name: is_known, arguments: {values: [home]}, config: *warn}
    """,
}


def test_show_gives_the_days_asked_for_and_a_test_names_each_day_that_it_fails_on(tmp_path, capsys):
    site = Small(tmp_path, custom=CUSTOM)
    for number in range(1, 10):
        site.write(number, "a,1,ann,home" if number == 9 else "a,1,,lost")
    site.reprocess()
    said, pipeline = capsys.readouterr().out, site.pipeline()
    for test in ("has_user", "is_known", "is_once"):
        assert f"The test {test} fails: {day(1)} to {day(8)}." in said
    assert {each.failing_rows for each in pipeline.ledger.read(Check) if each.stored_in} == {1}

    dates = {"start_date": day(4), "end_date": day(5)}
    invoke(
        pipeline, ["show", "--select", "wide", "--quiet", "--limit", "50"], tmp_path / "t", dates
    )
    shown = capsys.readouterr().out
    assert [number for number in range(1, 10) if str(day(number)) in shown] == [4, 5]


class Reused(DbtProject):
    reuses_manifest = True


def test_an_edit_parses_only_its_model_and_gives_what_a_whole_parse_does(
    tmp_path, capsys, monkeypatch
):
    def compiled(into, **files):
        for name, text in files.items():
            (tmp_path / "dbt/models/custom" / f"{name}.sql").write_text(text)
        project = Reused(folder=tmp_path / "dbt", compiled_dir=tmp_path / into)
        compile_if_outdated(project)
        return project.graph().models, capsys.readouterr().err

    (tmp_path / "dbt/models/custom").mkdir(parents=True)
    (tmp_path / "dbt/dbt_project.yml").write_text("{name: p, profile: p}")
    (tmp_path / "dbt/profiles.yml").write_text("p: {outputs: {default: {type: duckdb}}}")
    monkeypatch.setenv("ALIAS", "first")
    first, said = compiled(
        "one",
        untouched="{{ config(tags=[invocation_id]) }} select 1",
        edited="select 1",
        aliased="{{ config(alias=env_var('ALIAS')) }} select 1",
    )
    assert ("Compiling" in said, compiled("one")[1]) == (True, "")

    monkeypatch.setenv("ALIAS", "second")
    partial, _ = compiled("one", edited="select * from {{ ref('untouched') }}")
    whole, _ = compiled("other")
    assert first["untouched"] == partial.pop("untouched") != whole.pop("untouched")
    assert (partial["edited"].parents, partial["aliased"].table) == (["untouched"], "second")
    assert partial == whole
