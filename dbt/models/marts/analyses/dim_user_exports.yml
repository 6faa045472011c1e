models:
  - name: dim_user_exports
    description: >-
      Each user id's and each device's latest row in GA4's user exports.
    config: {meta: {may_be_view: true}}
    columns:
      - name: user_key
        data_type: string
        description: Joins dim_users, for a person and for a device that is stitched to nobody.
      - name: property_id
        data_type: string
        description: '{{ doc("property_id") }}'
      - name: export_date
        data_type: date
        description: The date of the shard.
      - name: user_id
        data_type: string
        description: The user id, on a row of the users_ export.
      - name: user_pseudo_id
        data_type: string
        description: The device, on a row of the pseudonymous_users_ export.
      - name: audiences
        data_type: string
        description: The names of the user's audiences, in alphabetical order, between ` | `. Empty for none.
      - name: purchase_score_7d
        data_type: float64
        description: GA4's chance of a purchase within 7 days.
      - name: in_app_purchase_score_7d
        data_type: float64
        description: GA4's chance of an in-app purchase within 7 days.
      - name: churn_score_7d
        data_type: float64
        description: GA4's chance that the user is inactive for the next 7 days.
      - name: predicted_revenue_28d_usd
        data_type: float64
        description: The revenue that GA4 expects within 28 days.
      - name: lifetime_revenue_usd
        data_type: float64
        description: The user's revenue so far, by GA4's count.
      - name: lifetime_sessions
        data_type: int64
        description: The user's sessions so far, by GA4's count.
      - name: lifetime_purchases
        data_type: int64
        description: The user's purchases so far, by GA4's count.
      - name: last_active_at
        data_type: timestamp
        description: When the user was last active, in UTC.
