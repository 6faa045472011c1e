models:
  - name: int_spend
    description: >-
      One row per row of stg_spend, with its channel and its cost in the reporting currency.
    columns:
      - name: property_id
        description: '{{ doc("property_id") }}'
      - name: spend_date
        description: The day, in the ad account's time zone.
      - name: source
        description: The source, in lower case and under its name in source_aliases.
      - name: medium
        description: The medium, in lower case.
      - name: campaign
        description: The campaign, in lower case.
      - name: channel
        description: The channel of the campaign's latest sessions, else the one that the rules give it.
      - name: has_sessions
        description: Whether the campaign had a session on that day or the 7 before.
      - name: currency
        description: The currency of cost.
      - name: cost
        description: The spend.
      - name: clicks
        description: The clicks that the ad platform reports.
      - name: impressions
        description: The impressions that the ad platform reports.
      - name: cost_base
        description: The spend in the reporting currency. Null with no rate.
