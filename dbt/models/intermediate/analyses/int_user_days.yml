models:
  - name: int_user_days
    description: >-
      One row per user and date with a session, or with a purchase outside any session.
    columns:
      - name: user_key
        description: '{{ doc("user_key") }}'
      - name: user_number
        description: The first 60 bits of user_key, at a quarter of its size.
      - name: property_id
        description: '{{ doc("property_id") }}'
      - name: activity_date
        description: The day in the property's time zone.
      - name: is_active
        description: Whether a session of the user began or went on that day.
      - name: is_new_user
        description: Whether one of the user's devices began its first session that day.
      - name: is_return
        description: Whether the day's first session says that its device was here before. Null with no session.
      - name: is_bot
        description: '{{ doc("is_bot") }}'
      - name: is_internal
        description: '{{ doc("is_internal") }}'
      - name: sessions
        description: The sessions that began that day.
      - name: transactions
        description: The number of purchases, without repeats. Null for none.
      - name: revenue_usd
        description: Their revenue in USD. Null for none.
      - name: revenue_base
        description: revenue_usd in the reporting currency.
