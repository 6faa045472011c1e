"""Lays the user's folder into the bundled project, each file where dbt looks for its kind."""

from collections.abc import Mapping
from pathlib import Path, PurePath
from typing import Any

from latehits.errors import BadInput
from latehits.project.custom_seeds import as_seed
from latehits.project.custom_yaml import dumped, loaded, merged
from latehits.project.dbt_project import files_in

Files = Mapping[str, bytes]
_PROJECT, _PACKAGES = "dbt_project.yml", "dbt_packages"
_PACKAGE_LISTS = ("packages.yml", "dependencies.yml")
_NOT_RESOURCES = (*_PACKAGE_LISTS, "package-lock.yml", "profiles.yml", "selectors.yml")
# The first that a file is under. Any other file is a model, a seed, or describes one.
_HOMES = ("tests/generic", "tests/fixtures", "tests", "macros", "seeds", "models")
_CONFIGURED = ("models", "seeds", "data_tests", "unit_tests")
_PATHS = {f"{kind}-paths": [f"{kind}s"] for kind in ("model", "seed", "test", "macro")}
_PATHS |= {"analysis-paths": ["analyses"], "snapshot-paths": ["snapshots"]}
# They say nothing of how a model is built.
_IGNORED = {"name", "version", "config-version", "profile", "require-dbt-version", "flags"}
_IGNORED |= {"clean-targets", "target-path", "log-path"}


def read_folder(folder: Path) -> dict[str, bytes]:
    """With its local packages under dbt_packages/, as `dbt deps` would leave them."""
    files = files_in(folder)
    listed = [e for name in _PACKAGE_LISTS for e in _list_of_packages(name, files)]
    for path in (folder / str(each["local"]) for each in listed if "local" in each):
        if (path / _PROJECT).is_file():
            name = loaded(str(path / _PROJECT), (path / _PROJECT).read_bytes()).get("name")
            files = {
                file: content
                for file, content in files.items()
                if not file.startswith(f"{_PACKAGES}/{name}/")
                if not (folder / file).is_relative_to(path)
            }
            files |= {f"{_PACKAGES}/{name}/{file}": each for file, each in files_in(path).items()}
    if len(listed) > len(_package_names(files)):
        raise BadInput(
            f"{folder} lists {len(listed)} package(s) and has {len(_package_names(files))}."
            " latehits downloads nothing: correct the `local` paths, or run `dbt deps` in that"
            " folder, which needs a dbt_project.yml with a `name`."
        )
    return files


def laid_in(bundled: Files, own: Files) -> dict[str, bytes]:
    files = dict(bundled)
    for name, content in own.items():
        if place := _place_of(name, own):
            files[place] = as_seed(name, content) if _is_seed(place) else content
    if _PROJECT in own or _package_names(own):
        files[_PROJECT] = dumped(merged(loaded(_PROJECT, bundled[_PROJECT]), _configuration(own)))
    return files


def _place_of(name: str, own: Files) -> str | None:
    path = PurePath(name)
    if path.parts[0] == _PACKAGES:
        return name
    # In a flat folder, profiles.yml may describe profiles.sql, and analyses/ may hold models.
    if name == _PROJECT or (name in _NOT_RESOURCES and not _describes(name, own)):
        return None
    if _PROJECT in own and path.parts[0] == "snapshots":
        raise BadInput(
            f"custom_models: {name} is a snapshot, which no rebuild could equal. Keep it in a dbt"
            " project that reads the marts: see `latehits sources`."
        )
    homes = (*_HOMES, "analyses") if _PROJECT in own else _HOMES
    home = next((each for each in homes if path.is_relative_to(each)), "")
    inside = path.relative_to(home)
    if path.suffix == ".csv" and home != "tests/fixtures":
        return f"seeds/custom/{inside}" if path.stem.isidentifier() else None
    is_model = not home or (home == "seeds" and path.suffix == ".sql")
    return f"{'models' if is_model else home}/custom/{inside}"


def _is_seed(place: str) -> bool:
    return place.startswith("seeds/") and place.endswith(".csv")


def _describes(name: str, own: Files) -> bool:
    return bool({"models", "seeds", "sources", "unit_tests"} & loaded(name, own[name]).keys())


def _list_of_packages(name: str, files: Files) -> list[Mapping[str, Any]]:
    listed = loaded(name, files.get(name, b"")).get("packages") or []
    if not (isinstance(listed, list) and all(isinstance(each, dict) for each in listed)):
        raise BadInput(f"custom_models: {name}: write each package as `- local: ../its_folder`.")
    return listed


def _package_names(files: Files) -> list[str]:
    return [
        str(loaded(name, content).get("name"))
        for name, content in files.items()
        if name.startswith(_PACKAGES) and PurePath(name).parts[2:] == (_PROJECT,)
    ]


def _configuration(own: Files) -> dict[str, Any]:
    """The user's dbt_project.yml, with what it says of its own models said of `custom` alone."""
    declared, packages = loaded(_PROJECT, own.get(_PROJECT, b"")), _package_names(own)
    if "tests" in declared:
        declared["data_tests"] = declared.pop("tests")
    for key, value in declared.items():
        is_block = key in (*_CONFIGURED, "vars") and isinstance(value, dict | None)
        if not (is_block or key in _IGNORED or value == _PATHS.get(key)):
            raise BadInput(
                f"custom_models: {_PROJECT} has `{key}`, which latehits cannot apply. It takes"
                f" the blocks vars, {', '.join(_CONFIGURED)}, and dbt's default folders."
            )

    drafted = {
        name: {"+post-hook": ["{{ expose_draft() }}"], "+tags": ["custom"]} for name in packages
    }
    variables = dict(declared.get("vars") or {})
    variables |= variables.pop(declared.get("name"), None) or {}
    configuration: dict[str, Any] = {"vars": variables, "models": drafted, "seeds": drafted}
    for kind in (each for each in _CONFIGURED if declared.get(each)):
        given = dict(declared[kind])
        of_packages = {name: given.pop(name) for name in packages if name in given}
        of_project = given.pop(declared.get("name"), None) or {}
        of_packages["latehits"] = {"custom": merged(given, of_project)}
        configuration[kind] = merged(configuration.get(kind, {}), of_packages)
    return configuration
