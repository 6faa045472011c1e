models:
  - name: fct_cohorts
    description: >-
      One row per weekly cohort, week of its age and flag. Users who predate the loaded history are in no cohort.
      Measures add up within one age; transactions and revenue_usd add up across ages too.
    config: {meta: {may_be_view: true}}
    columns:
      - name: property_id
        data_type: string
        description: '{{ doc("property_id") }}'
      - name: cohort_week
        data_type: date
        description: The first day of the week of the users' first session.
      - name: age_weeks
        data_type: int64
        description: Calendar weeks since then, from 0.
      - name: week_start
        data_type: date
        description: The first day of the week that the row counts.
      - name: is_bot
        data_type: boolean
        description: '{{ doc("is_bot") }}'
      - name: is_internal
        data_type: boolean
        description: '{{ doc("is_internal") }}'
      - name: is_complete
        data_type: boolean
        description: Whether that week lies wholly between the first and the newest loaded day.
      - name: cohort_users
        data_type: int64
        description: The cohort's size, which is the same at each age.
      - name: users
        data_type: int64
        description: Those of them with a session in the week.
      - name: buyers
        data_type: int64
        description: Those of them with a purchase in the week.
      - name: transactions
        data_type: int64
        description: '{{ doc("transactions") }}'
      - name: revenue_usd
        data_type: float64
        description: '{{ doc("revenue_usd") }}'
      - name: revenue_base
        data_type: float64
        description: '{{ doc("revenue_base") }}'
      - name: cumulative_revenue_usd
        data_type: float64
        description: The cohort's revenue up to the end of the week.
      - name: cumulative_revenue_base
        data_type: float64
        description: cumulative_revenue_usd in the reporting currency.
