"""What the DAGs and the command line ask for: runs, reprocesses, alerts and the status."""
