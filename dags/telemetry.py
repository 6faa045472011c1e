"""The Airflow DAGs telemetry_daily and telemetry_reprocess, if the settings have telemetry."""

from pathlib import Path

from latehits.airflow.dags import load_pipeline, pipeline_dags

if pipeline := load_pipeline("telemetry", project=Path(__file__).parents[1]):
    pipeline_dags(pipeline)
