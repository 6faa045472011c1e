"""BigQuery as the warehouse. Importing this package does not import Google's client."""

from latehits.warehouses.bigquery.identity import Identity, SettingsIdentity
from latehits.warehouses.bigquery.warehouse import BigQueryWarehouse

__all__ = ["BigQueryWarehouse", "Identity", "SettingsIdentity"]
