models:
  - name: dim_dates
    description: One row per day from 2005 to 2044. MetricFlow reads it for running totals and for earlier periods.
    time_spine: {standard_granularity_column: date_day}
    columns:
      - name: date_day
        data_type: date
        granularity: day
        description: The day.
