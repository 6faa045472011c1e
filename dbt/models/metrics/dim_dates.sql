-- One row per day from 2000 to 2049: the time spine that dbt asks for beside semantic models.
{{ config(enabled=has_mart('metrics'), materialized='view') }}

select {{ plus_days("date '2000-01-01'", 'days_since') }} as date_day
from {{ numbers_to(18262, 'days_since') }}
