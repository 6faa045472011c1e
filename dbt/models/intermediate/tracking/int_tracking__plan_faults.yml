models:
  - name: int_tracking__plan_faults
    description: One row per day and line of the tracking plan that the day does not keep.
    columns:
      - name: property_id
        description: '{{ doc("property_id") }}'
      - name: event_date
        description: '{{ doc("event_date") }}'
      - name: event_name
        description: The planned event.
      - name: param
        description: Empty where the row is about the event itself.
      - name: param_type
        description: The planned type.
      - name: events
        description: The events that keep the line.
      - name: out_of
        description: All events of that name.
