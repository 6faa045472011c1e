"""One page in Airflow's UI. It is static: tasks leave the state, and it uses Airflow's own API."""
