models:
  - name: base_snowplow__rows
    description: The columns and entity fields of Snowplow's events that staging uses, as text.
    config: {access: private}
