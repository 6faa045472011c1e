"""The Airflow DAGs ga4_daily and ga4_reprocess, from include/latehits.yml."""

from pathlib import Path

from latehits.airflow.dags import load_pipeline, pipeline_dags

if pipeline := load_pipeline("ga4", project=Path(__file__).parents[1]):
    pipeline_dags(pipeline)
