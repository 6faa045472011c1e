# property and channel are entities of every semantic model here, so that metrics of several line up by them.
# `latehits report` reads these files too. It knows simple and ratio metrics, and filters on dimensions.
semantic_models:
  - name: sessions
    model: ref('fct_sessions')
    description: One row per session, on the date that it began.
    config: &switch
      enabled: "{{ var('latehits', {}).get('marts', {}).get('metrics', true) | as_bool }}"
    defaults: {agg_time_dimension: session_date}
    entities:
      - {name: session, type: primary, expr: session_key}
      - {name: property, type: foreign, expr: property_id}
      - {name: channel, type: foreign}
    dimensions:
      - {name: session_date, type: time, type_params: {time_granularity: day}}
      - {name: is_flagged, type: categorical, expr: is_bot or is_internal}
      - {name: source, type: categorical}
      - {name: medium, type: categorical}
      - {name: campaign, type: categorical}
      - {name: last_non_direct_channel, type: categorical}
      - {name: landing_hostname, type: categorical}
      - {name: landing_page, type: categorical}
      - {name: device_category, type: categorical}
      - {name: platform, type: categorical}
      - {name: country, type: categorical}
      - {name: is_new_user, type: categorical}
    measures:
      - {name: sessions, agg: sum, expr: "1"}
      - {name: users, agg: count_distinct, expr: user_key}
      - {name: new_users, agg: count_distinct, expr: "if(is_new_user, user_key, null)"}
      - {name: engaged_sessions, agg: sum, expr: "if(is_engaged, 1, 0)"}
      - {name: buying_sessions, agg: sum, expr: "if(transactions > 0, 1, 0)"}
      - {name: pageviews, agg: sum}

metrics:
  - name: sessions
    label: Sessions
    description: Sessions, each on the date that it began.
    type: simple
    type_params: {measure: {name: sessions, fill_nulls_with: 0}}
    filter: &external "not {{ Dimension('session__is_flagged') }}"
    config: *switch
  - name: users
    label: Users
    description: Distinct people, or devices that are stitched to nobody, who began a session.
    type: simple
    type_params: {measure: {name: users, fill_nulls_with: 0}}
    filter: *external
    config: *switch
  - name: new_users
    label: New users
    description: The users who began a device's first session.
    type: simple
    type_params: {measure: {name: new_users, fill_nulls_with: 0}}
    filter: *external
    config: *switch
  - name: pageviews
    label: Page views
    description: The page views of those sessions.
    type: simple
    type_params: {measure: {name: pageviews, fill_nulls_with: 0}}
    filter: *external
    config: *switch
  - name: engaged_sessions
    label: Engaged sessions
    description: Sessions that GA4 marked engaged, or with enough engagement time, two views or a conversion.
    type: simple
    type_params: {measure: {name: engaged_sessions, fill_nulls_with: 0}}
    filter: *external
    config: *switch
  - name: engagement_rate
    label: Engagement rate
    description: The share of sessions that were engaged.
    type: ratio
    type_params: {numerator: engaged_sessions, denominator: sessions}
    config: *switch
  - name: buying_sessions
    label: Sessions with an order
    description: Sessions with at least one order.
    type: simple
    type_params: {measure: {name: buying_sessions, fill_nulls_with: 0}}
    filter: *external
    config: *switch
  - name: conversion_rate
    label: Conversion rate
    description: The share of sessions with an order.
    type: ratio
    type_params: {numerator: buying_sessions, denominator: sessions}
    config: *switch
