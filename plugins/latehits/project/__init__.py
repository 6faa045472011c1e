"""A dbt project: compiled once, then run over any range."""
