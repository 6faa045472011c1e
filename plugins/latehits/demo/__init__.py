"""Seeded demo data: a GA4 export and device telemetry."""
