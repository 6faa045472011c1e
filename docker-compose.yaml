# Airflow on Postgres, on one host. Create .env first: see .env.example and docs/production.md.
name: latehits

x-airflow: &airflow
  build:
    context: .
    args:
      AIRFLOW_UID: ${AIRFLOW_UID:-50000}
  init: true
  env_file: .env # passes on LATEHITS_* settings and AIRFLOW_CONN_* connections
  environment:
    AIRFLOW__API__BASE_URL: http://localhost:${AIRFLOW_PORT:-8080}
    AIRFLOW__API__SECRET_KEY: ${AIRFLOW_SECRET_KEY:?generate it as .env.example shows}
    AIRFLOW__API_AUTH__JWT_SECRET: ${AIRFLOW_JWT_SECRET:?generate it as .env.example shows}
    AIRFLOW__CORE__DAGS_FOLDER: /opt/latehits/dags
    AIRFLOW__CORE__EXECUTION_API_SERVER_URL: http://api-server:8080/execution/
    AIRFLOW__CORE__EXECUTOR: LocalExecutor
    AIRFLOW__CORE__FERNET_KEY: ${AIRFLOW_FERNET_KEY:?generate it as .env.example shows}
    AIRFLOW__CORE__LOAD_EXAMPLES: "false"
    AIRFLOW__CORE__PARALLELISM: "4" # each slot is a resident process
    AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE: /var/lib/latehits/passwords.json
    AIRFLOW__DATABASE__SQL_ALCHEMY_CONN: postgresql+psycopg2://airflow:${POSTGRES_PASSWORD:?generate it as .env.example shows}@postgres:5432/airflow
    AIRFLOW__LOGGING__BASE_LOG_FOLDER: /var/lib/latehits/logs
    DO_NOT_TRACK: "1"
    GOOGLE_APPLICATION_CREDENTIALS: ${GOOGLE_KEY_FILE:+/run/secrets/google.json}
    LATEHITS_COMPILED_DIR: /var/lib/latehits/compiled
    LATEHITS_CONFIG: ${LATEHITS_CONFIG:-/var/lib/latehits/demo/latehits.yml}
  volumes:
    - state:/var/lib/latehits
    - ./include:/opt/latehits/include:ro
    - ${GOOGLE_KEY_FILE:-/dev/null}:/run/secrets/google.json:ro

x-service: &service
  <<: *airflow
  restart: unless-stopped
  depends_on:
    init:
      condition: service_completed_successfully

x-health: &health
  interval: 30s
  timeout: 25s
  retries: 5
  start_period: 90s

services:
  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_DB: airflow
      POSTGRES_USER: airflow
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?generate it as .env.example shows}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      <<: *health
      # Over TCP, because the image's temporary set-up server already answers on the socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, airflow]
      interval: 5s

  init:
    <<: *airflow
    depends_on:
      postgres:
        condition: service_healthy
    command:
      - bash
      - -euc
      - |
        airflow db migrate
        if [ "$$LATEHITS_CONFIG" = /var/lib/latehits/demo/latehits.yml ]; then
          latehits demo --data-only --folder /var/lib/latehits/demo
        fi
        latehits compile

  api-server:
    <<: *service
    command: [airflow, api-server, --port, "8080"]
    ports:
      - 127.0.0.1:${AIRFLOW_PORT:-8080}:8080
    healthcheck:
      <<: *health
      test:
        - CMD
        - python
        - -c
        - import urllib.request as r; r.urlopen("http://127.0.0.1:8080/api/v2/monitor/health")

  # Runs the tasks too. Logs are on the shared volume, so nothing needs to serve them.
  scheduler:
    <<: *service
    command: [airflow, scheduler, --skip-serve-logs]
    depends_on:
      api-server:
        condition: service_healthy
    healthcheck:
      <<: *health
      test: [CMD, airflow, jobs, check, --job-type, SchedulerJob, --local]

  dag-processor:
    <<: *service
    command: [airflow, dag-processor]
    healthcheck:
      <<: *health
      test: [CMD, airflow, jobs, check, --job-type, DagProcessorJob, --local]

  triggerer:
    <<: *service
    command: [airflow, triggerer, --skip-serve-logs]
    healthcheck:
      <<: *health
      test: [CMD, airflow, jobs, check, --job-type, TriggererJob, --local]

volumes:
  postgres:
  state:
