semantic_models:
  - name: campaigns
    model: ref('fct_campaign_daily')
    description: Spend beside the sessions and orders of its campaign, by day.
    config: &switch
      enabled: >-
        {% set marts = var('latehits', {}).get('marts', {}) -%}
        {{ (marts.get('metrics', true) and marts.get('campaigns', true)) | as_bool }}
    defaults: {agg_time_dimension: date_day}
    primary_entity: ad
    entities:
      - {name: property, type: foreign, expr: property_id}
      - {name: channel, type: foreign}
    dimensions:
      - {name: date_day, type: time, type_params: {time_granularity: day}}
      - {name: is_flagged, type: categorical, expr: is_bot or is_internal}
      - {name: source, type: categorical}
      - {name: medium, type: categorical}
      - {name: campaign, type: categorical}
    measures:
      - {name: cost, agg: sum, expr: cost_base}
      - {name: clicks, agg: sum}
      - {name: impressions, agg: sum}
      - {name: campaign_sessions, agg: sum, expr: sessions}
      - {name: campaign_orders, agg: sum, expr: transactions}
      - {name: campaign_revenue, agg: sum, expr: revenue_base}
      - {name: first_touch_revenue, agg: sum, expr: first_revenue_base}
      - {name: last_touch_revenue, agg: sum, expr: last_revenue_base}
      - {name: linear_revenue, agg: sum, expr: linear_revenue_base}
      - {name: position_based_revenue, agg: sum, expr: position_revenue_base}
      - {name: time_decay_revenue, agg: sum, expr: time_decay_revenue_base}

metrics:
  - name: cost
    label: Cost
    description: The spend on ads, in the reporting currency.
    type: simple
    type_params: {measure: cost}
    filter: &external "not {{ Dimension('ad__is_flagged') }}"
    config: *switch
  - name: clicks
    label: Clicks
    description: The clicks that ad platforms report.
    type: simple
    type_params: {measure: clicks}
    filter: *external
    config: *switch
  - name: impressions
    label: Impressions
    description: The impressions that ad platforms report.
    type: simple
    type_params: {measure: impressions}
    filter: *external
    config: *switch
  - name: campaign_sessions
    label: Campaign sessions
    description: Sessions, under the names that spend has for their campaign.
    type: simple
    type_params: {measure: {name: campaign_sessions, fill_nulls_with: 0}}
    filter: *external
    config: *switch
  - name: campaign_orders
    label: Campaign orders
    description: Orders, under the names that spend has for their campaign.
    type: simple
    type_params: {measure: {name: campaign_orders, fill_nulls_with: 0}}
    filter: *external
    config: *switch
  - name: campaign_revenue
    label: Campaign revenue
    description: Revenue, under the names that spend has for its campaign.
    type: simple
    type_params: {measure: campaign_revenue}
    filter: *external
    config: *switch
  - name: roas
    label: ROAS
    description: Revenue over cost. A total counts the revenue of unpaid channels too.
    type: ratio
    type_params: {numerator: campaign_revenue, denominator: cost}
    config: *switch
  - name: first_touch_revenue
    label: First-touch revenue
    description: Attributed revenue that gives all of an order to its first touch.
    type: simple
    type_params: {measure: first_touch_revenue}
    filter: *external
    config: &with_attribution
      enabled: >-
        {% set marts = var('latehits', {}).get('marts', {}) -%}
        {{ (marts.get('metrics', true) and marts.get('campaigns', true) and marts.get('attribution', true)) | as_bool }}
  - name: last_touch_revenue
    label: Last-touch revenue
    description: Attributed revenue that gives all of an order to its last touch.
    type: simple
    type_params: {measure: last_touch_revenue}
    filter: *external
    config: *with_attribution
  - name: linear_revenue
    label: Linear revenue
    description: Attributed revenue that gives each touch the same share.
    type: simple
    type_params: {measure: linear_revenue}
    filter: *external
    config: *with_attribution
  - name: position_based_revenue
    label: Position-based revenue
    description: Attributed revenue that gives 40% to each end of the path, and 20% to the middle.
    type: simple
    type_params: {measure: position_based_revenue}
    filter: *external
    config: *with_attribution
  - name: time_decay_revenue
    label: Time-decay revenue
    description: Attributed revenue that gives more to the later touches.
    type: simple
    type_params: {measure: time_decay_revenue}
    filter: *external
    config: *with_attribution
