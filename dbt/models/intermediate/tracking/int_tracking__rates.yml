models:
  - name: int_tracking__rates
    description: One row per day, segment and event or param, with what its history leads one to expect.
    columns:
      - name: property_id
        description: '{{ doc("property_id") }}'
      - name: dimension
        description: What the segment is a value of. One of all, platform, browser, app_version and hostname.
      - name: platform
        description: The platform of a browser or a version.
      - name: segment
        description: The platform, browser, version or host. Empty for the whole property.
      - name: event_date
        description: '{{ doc("event_date") }}'
      - name: event_name
        description: Empty where the row is about all of a segment's visitors.
      - name: param
        description: Empty where the row is about the event itself.
      - name: param_type
        description: string, number, or ecommerce for a field of the order. Empty for an event.
      - name: events
        description: How many came.
      - name: arrived_after_days
        description: How many days after the first remembered day it was first seen.
      - name: out_of
        description: For a param, its event's rows. Otherwise the visitors.
      - name: floor_events
        description: What the share that it held through its best week comes to.
      - name: expected_events
        description: What its usual share of `out_of` comes to.
      - name: events_per_device
        description: How many of these events one device sends.
