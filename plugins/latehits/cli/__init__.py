"""The `latehits` command: thin over the flow."""
