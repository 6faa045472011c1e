{{ share_spikes(ref('int_ga4__daily_counts'), 'sum(events_without_device)', 'sum(events)') }}
