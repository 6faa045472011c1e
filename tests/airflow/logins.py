"""Airflow's simple logins, with one user who may not read the GA4 DAGs."""

from airflow.api_fastapi.auth.managers.simple.simple_auth_manager import SimpleAuthManager


class Logins(SimpleAuthManager):
    def is_authorized_dag(self, *, user, details=None, **more):
        is_hidden = user.username == "outsider" and details and "ga4" in (details.id or "")
        return not is_hidden and super().is_authorized_dag(user=user, details=details, **more)
