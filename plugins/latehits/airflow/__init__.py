"""Sensor, operators, notifier and DAG builders: thin over the flow, for any `Pipeline`."""
