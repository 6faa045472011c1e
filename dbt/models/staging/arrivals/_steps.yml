models:
  - name: base_arrivals__rows
    description: The rows of every format other than GA4, in one set of columns.
    config: {access: private}
  - name: base_arrivals__judged
    description: Adds each row's own date, and the reason if it is not an event.
    config: {access: private}
  - name: base_arrivals__grouped
    description: Adds what the other rows of its session, view or order say of each row.
    config: {access: private}
  - name: base_arrivals__devices
    description: Fills in each row's device from its user agent, and marks bots.
    config: {access: private}
