"""What runs in dbt's process. It imports only dbt and itself: latehits may not be there."""
