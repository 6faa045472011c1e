"""Renders a pipeline's dbt models as a Cosmos task group."""

from typing import Any

from airflow.sdk import TaskGroup, get_parsing_context

from latehits.airflow.daily_operators import MODELS, ModelOperator
from latehits.pipeline import Pipeline


def model_group(pipeline: Pipeline) -> TaskGroup:
    """A task for each model, which shows its result."""
    graph = pipeline.graph
    # Each task parses the DAG again as it starts, and has no use for dbt's manifest.
    group, tasks = (_plain if get_parsing_context().task_id else _with_cosmos)(pipeline)
    # Cosmos cannot know that a test of several models runs with the last, nor see past ephemerals.
    for name, task in tasks.items():
        tested = {model for test in graph.tests_of([name]) for model in test.models}
        needed = {*graph.models[name].parents, *(tested - graph.upstream([name]))}
        for other in sorted(needed):
            if tasks[other].task_id not in task.upstream_task_ids:
                task.set_upstream(tasks[other])
    return group


def _plain(pipeline: Pipeline) -> tuple[TaskGroup, dict[str, ModelOperator]]:
    with TaskGroup(MODELS) as group:
        names = pipeline.graph.models
        return group, {n: ModelOperator(task_id=n, pipeline=pipeline, model=n) for n in names}


def _with_cosmos(pipeline: Pipeline) -> tuple[TaskGroup, dict[str, ModelOperator]]:
    from cosmos import DbtTaskGroup, ExecutionConfig, ProfileConfig, ProjectConfig, RenderConfig
    from cosmos.constants import DbtResourceType, LoadMode, TestBehavior

    graph, compiled = pipeline.graph, pipeline.project.compiled
    tasks: dict[str, ModelOperator] = {}

    def convert(dag: Any, task_group: Any, node: Any, **_: Any) -> ModelOperator | None:
        if node.name not in graph.models:  # An ephemeral model is part of those that use it.
            return None
        tasks[node.name] = ModelOperator(
            task_id=node.name, dag=dag, task_group=task_group, pipeline=pipeline, model=node.name
        )
        return tasks[node.name]

    manifest = compiled / "manifest.json"
    project = ProjectConfig(
        manifest_path=manifest, project_name=pipeline.name, install_dbt_deps=False
    )
    # Cosmos has made it an object-store path, and opening one imports every cloud's client.
    project.manifest_path = manifest
    built = (DbtResourceType.MODEL, DbtResourceType.SEED, DbtResourceType.SNAPSHOT)
    group = DbtTaskGroup(
        group_id=MODELS,
        tooltip="One dbt model each, with its tests",
        project_config=project,
        profile_config=ProfileConfig(
            profile_name=pipeline.name,
            target_name="default",
            profiles_yml_filepath=compiled / "dbt" / "profiles.yml",
        ),
        execution_config=ExecutionConfig(dbt_project_path=compiled / "dbt"),
        render_config=RenderConfig(
            load_method=LoadMode.DBT_MANIFEST,
            select=list(graph.models),
            test_behavior=TestBehavior.NONE,
            emit_datasets=False,
            node_converters=dict.fromkeys(built, convert),
        ),
    )
    return group, tasks
