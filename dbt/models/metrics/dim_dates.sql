-- One row per day from 2005 to 2044: the time spine that dbt asks for beside semantic models.
{{ config(enabled=has_mart('metrics'), materialized='view') }}

select {{ plus_days("date '2005-01-01'", 'days_since') }} as date_day
from {{ numbers_to(14609, 'days_since') }}
