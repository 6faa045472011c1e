models:
  - name: stg_ga4__user_exports
    description: >-
      One row per row of GA4's users_ and pseudonymous_users_ shards that has an id.
    config:
      meta:
        erasure: {pipeline: ga4, user: user_id, device: user_pseudo_id}
    columns:
      - name: property_id
        description: '{{ doc("property_id") }}'
      - name: export_date
        description: The date of the shard.
      - name: user_id
        description: The user id, on a row of the users_ export.
      - name: user_pseudo_id
        description: The device, on a row of the pseudonymous_users_ export.
      - name: audiences
        description: The names of the user's audiences, in alphabetical order, between ` | `. Empty for none.
      - name: purchase_score_7d
        description: GA4's chance of a purchase within 7 days.
      - name: in_app_purchase_score_7d
        description: GA4's chance of an in-app purchase within 7 days.
      - name: churn_score_7d
        description: GA4's chance that the user is inactive for the next 7 days.
      - name: predicted_revenue_28d_usd
        description: The revenue that GA4 expects within 28 days.
      - name: lifetime_revenue_usd
        description: The user's revenue so far, by GA4's count.
      - name: lifetime_sessions
        description: The user's sessions so far, by GA4's count.
      - name: lifetime_purchases
        description: The user's purchases so far, by GA4's count.
      - name: last_active_at
        description: When the user was last active, in UTC.
      - name: feed_source
        description: '{{ doc("feed_source") }}'
