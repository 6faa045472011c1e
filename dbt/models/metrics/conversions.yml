semantic_models:
  - name: conversions
    model: ref('fct_conversions')
    description: One row per event that conversion_events names, on its own date.
    config: &switch
      enabled: "{{ var('latehits', {}).get('marts', {}).get('metrics', true) | as_bool }}"
    defaults: {agg_time_dimension: event_date}
    entities:
      - {name: conversion, type: primary, expr: event_key}
      - {name: session, type: foreign, expr: session_key}
      - {name: property, type: foreign, expr: property_id}
      - {name: channel, type: foreign, expr: "coalesce(channel, '(no session)')"}
    dimensions:
      - {name: event_date, type: time, type_params: {time_granularity: day}}
      - {name: is_flagged, type: categorical, expr: is_bot or is_internal}
      - {name: event_name, type: categorical}
    measures:
      - {name: conversions, agg: sum, expr: "1"}

metrics:
  - name: conversions
    label: Conversions
    description: The events that conversion_events names, with repeated purchases and those that have no session.
    type: simple
    type_params: {measure: {name: conversions, fill_nulls_with: 0}}
    filter: &external "not {{ Dimension('conversion__is_flagged') }}"
    config: *switch
