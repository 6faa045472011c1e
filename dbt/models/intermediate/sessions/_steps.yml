models:
  - name: int_session_events
    description: One row per event of a session, in order.
    config: {access: private}
  - name: int_touches
    description: One row per event of a session, with the traffic source that it records, if any.
    config: {access: private}
  - name: int_session_totals
    description: One row per session, with the totals of its events and its first touch.
    config: {access: private}
  - name: int_channels
    description: One row per session, with its source, medium, campaign and channel.
    config: {access: private}
