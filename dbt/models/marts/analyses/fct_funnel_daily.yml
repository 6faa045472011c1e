models:
  - name: fct_funnel_daily
    description: >-
      One row per funnel, step, day and segment. Sessions add up within one funnel and step.
    data_tests:
      - reconciles:
          name: funnels_match_sessions
          arguments:
            to: ref('int_ga4__sessions')
            to_date: session_date
            totals:
              - ["sum(if(step_number = 1, segment_sessions, 0)) / greatest(count(distinct funnel), 1)", "count(*)"]
    columns:
      - name: property_id
        data_type: string
        description: '{{ doc("property_id") }}'
      - name: date_day
        data_type: date
        description: The session's date.
      - name: funnel
        data_type: string
        description: The funnel's name in latehits.yml.
      - name: step_number
        data_type: int64
        description: The step's place in the funnel, from 1.
      - name: step
        data_type: string
        description: The step's name, else its event's.
      - name: channel
        data_type: string
        description: The session's own channel.
      - name: device_category
        data_type: string
        description: '{{ doc("device_category") }}'
      - name: is_bot
        data_type: boolean
        description: '{{ doc("is_bot") }}'
      - name: is_internal
        data_type: boolean
        description: '{{ doc("is_internal") }}'
      - name: sessions
        data_type: int64
        description: The sessions that did this step and all before it, in order.
      - name: sessions_with_step
        data_type: int64
        description: The sessions that did this step at all, whether or not they did those before it.
      - name: segment_sessions
        data_type: int64
        description: All sessions of the day and segment, whether they entered the funnel or not.
