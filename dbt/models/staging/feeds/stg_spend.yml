models:
  - name: stg_spend
    description: >-
      One row per entry of ga4.spend, day, campaign and currency.
    columns:
      - name: property_id
        description: '{{ doc("property_id") }}'
      - name: spend_date
        description: The day, in the ad account's time zone.
      - name: source
        description: The utm_source of the campaign's ads.
      - name: medium
        description: Their utm_medium.
      - name: campaign
        description: The campaign's name.
      - name: currency
        description: The currency of the cost.
      - name: cost
        description: The spend.
      - name: clicks
        description: The clicks that the ad platform reports.
      - name: impressions
        description: The impressions that the ad platform reports.
      - name: feed_source
        description: '{{ doc("feed_source") }}'
