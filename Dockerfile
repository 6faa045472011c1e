FROM python:3.11-slim-bookworm

ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PYTHONUNBUFFERED=1 DO_NOT_TRACK=1
WORKDIR /opt/latehits

# Airflow needs both Postgres drivers: one for its scheduler, one for its API server's async calls.
COPY requirements.txt .
RUN pip install --requirement requirements.txt psycopg2-binary==2.9.13 asyncpg==0.32.0

COPY . .
RUN pip install --no-deps .

# The project stays root's, and so read-only. A new volume takes its owner from /var/lib/latehits.
ARG AIRFLOW_UID=50000
RUN useradd --non-unique --uid "$AIRFLOW_UID" --create-home airflow \
    && install --directory --owner airflow /var/lib/latehits
USER airflow
ENV AIRFLOW_HOME=/home/airflow
