models:
  - name: base_ga4__rows
    description: The export's rows that are loaded, with the counts of their shard. The only reader of the export.
    config: {access: private}
  - name: base_ga4__keys
    description: Adds each row's key, time and session id.
    config: {access: private}
  - name: base_ga4__tags
    description: Adds each row's UTMs, click ids and recorded traffic sources.
    config: {access: private}
  - name: base_ga4__amounts
    description: Adds each row's value, revenue and refund.
    config: {access: private}
