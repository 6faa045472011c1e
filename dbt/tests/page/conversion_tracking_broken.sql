{{ config(enabled=has_mart('tracking')) }}

select *, event_date as failed_on from {{ written_rows(ref('fct_tracking_breaks')) }} where is_urgent
