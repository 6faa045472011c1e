models:
  - name: stg_ad_clicks
    description: >-
      One row per click in Google Ads' transfer.
    columns:
      - name: property_id
        description: '{{ doc("property_id") }}'
      - name: click_date
        description: The day, in the ad account's time zone.
      - name: gclid
        description: '{{ doc("gclid") }}'
      - name: source
        description: The utm_source of the campaign's ads.
      - name: medium
        description: Their utm_medium.
      - name: campaign
        description: The campaign's name.
      - name: feed_source
        description: '{{ doc("feed_source") }}'
