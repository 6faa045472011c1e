"""Where the user's files go, and what is refused. test_extending.py builds such a folder."""

import pytest
import yaml

from latehits.builtin.pipelines import bundled_project
from latehits.errors import BadInput
from latehits.project.custom_folder import read_folder
from latehits.settings import Settings


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def laid(folder, files):
    write(folder, files)
    return bundled_project(Settings(custom_models=folder)).files()


@pytest.mark.parametrize(
    ("name", "text", "place"),
    [
        ("a.sql", "-- mine", "models/custom/a.sql"),
        ("models/b/a.sql", "-- mine", "models/custom/b/a.sql"),
        ("analyses/a.sql", "-- mine", "models/custom/analyses/a.sql"),
        ("profiles.yml", "models: [name: profiles] # mine", "models/custom/profiles.yml"),
        ("profiles.yml", "ours: {password: x} # mine", None),
        ("seeds/a.csv", "mine\n1\n", "seeds/custom/a.csv"),
        ("tests/fixtures/a.csv", "mine\n1\n", "tests/fixtures/custom/a.csv"),
        ("overview.md", "{% docs __overview__ %}mine{% enddocs %}", "models/custom/overview.md"),
    ],
)
def test_each_file_goes_where_dbt_looks_for_it(tmp_path, name, text, place):
    files = laid(tmp_path, {name: text})
    assert [each for each in files if files[each] == text.encode()] == [place] * bool(place)
    assert sum(b"__overview__" in each for each in files.values()) == 1


def test_a_users_configuration_reaches_only_their_models_and_packages(tmp_path):
    own = "{name: ours, models: {+materialized: view, utils: {+enabled: false}}}"
    files = laid(
        tmp_path, {"dbt_project.yml": own, "dbt_packages/u/dbt_project.yml": "name: utils"}
    )
    models = yaml.safe_load(files["dbt_project.yml"])["models"]
    assert models["latehits"]["+materialized"] == "replace_window"
    assert models["latehits"]["custom"] == {"+tags": ["custom"], "+materialized": "view"}
    assert models["utils"]["+enabled"] is False


def test_a_local_package_travels_with_the_folder(tmp_path):
    write(
        tmp_path,
        {"own/packages.yml": "packages: [local: ../u]", "u/dbt_project.yml": "name: utils"},
    )
    files = read_folder(tmp_path / "own")
    assert set(files) == {"packages.yml", "dbt_packages/utils/dbt_project.yml"}
    write(tmp_path / "deployed/own", {name: each.decode() for name, each in files.items()})
    assert read_folder(tmp_path / "deployed/own") == files


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"packages.yml": "packages: [package: dbt-labs/dbt_utils]"}, "downloads nothing"),
        ({"packages.yml": "packages: [local: gone]"}, "correct the `local` paths"),
        ({"packages.yml": "packages: dbt_utils"}, "write each package as"),
        ({"dbt_project.yml": "model-paths: [sql]"}, "`model-paths`, which latehits cannot apply"),
        ({"dbt_project.yml": "name: a", "snapshots/s.sql": ""}, "no rebuild could equal"),
        ({"a.yml": "models: ["}, "a.yml is not valid YAML"),
        ({"a.yml": "models: [{name: fct_sessions, columns: [name: chanel]}]"}, "mean channel"),
        ({"a.yml": "models: [{name: fct_sessions, columns: [channel]}]"}, "should be a mapping"),
        ({"a.yml": "models: [{name: fct_sessions, config: {alias: s}}]"}, "`alias` cannot be set"),
    ],
)
def test_what_cannot_work_is_refused_by_name(tmp_path, files, said):
    with pytest.raises(BadInput, match=said):
        laid(tmp_path, files)
