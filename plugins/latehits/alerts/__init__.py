"""Telling people what went wrong: PagerDuty, Slack and a heartbeat."""
