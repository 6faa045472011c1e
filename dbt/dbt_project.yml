name: latehits
profile: latehits
require-dbt-version: [">=1.11.0", "<1.12.0"]

flags:
  send_anonymous_usage_stats: false

query-comment:
  comment: "{{ job_labels(node) }}"
  job-label: true

models:
  latehits:
    +materialized: replace_window
    # Raw shards expire, so a full refresh could lose history. Reprocess a range instead.
    +full_refresh: false
    +post-hook: "{{ expose_draft() }}"
    staging:
      +group: latehits
      ga4: {+tags: [ga4, events]}
      feeds: {+tags: [ga4, analyses]}
      arrivals: {+tags: [ga4, events]}
    intermediate:
      +group: latehits
      events: {+tags: [ga4]}
      sessions: {+tags: [ga4]}
      commerce: {+tags: [ga4]}
      analyses: {+tags: [ga4, analyses]}
      tracking: {+tags: [ga4, tracking]}
    marts:
      +contract: {enforced: true}
      +persist_docs: {relation: true, columns: true}
      core: {+tags: [ga4]}
      analyses: {+tags: [ga4, analyses]}
      tracking: {+tags: [ga4, tracking]}
    metrics:
      +tags: [ga4]
    custom:
      +tags: [custom]

seeds:
  latehits:
    +post-hook: "{{ expose_draft() }}"
    ga4_source_categories:
      +tags: [ga4, sessions]
    custom:
      +tags: [custom]

data_tests:
  +store_failures: true
  # By default beside the models, so that access to one dataset is enough.
  +schema: "{{ ('ops' if var('latehits', {}).get('separate_ops_schema') else none) | as_native }}"
  latehits:
    page: {+severity: warn, +meta: {level: page}}
    warn: {+severity: warn}

vars:
  # The defaults of latehits.yml, and of plain `dbt build`. latehits passes the settings as the var `latehits`.
  latehits_defaults:
    properties: [{id: default}]
    marts:
      {attribution: true, funnels: true, traffic: true, active_users: true, cohorts: true, items: true, campaigns: true,
       metrics: true, tracking: true, user_exports: false}
    attribution: {days: 30, half_life_days: 7, credit_direct: false}
    funnels:
      - name: checkout
        order: given
        tolerance_seconds: 1.0
        steps:
          - {event: view_item, page: null, name: null}
          - {event: add_to_cart, page: null, name: null}
          - {event: begin_checkout, page: null, name: null}
          - {event: purchase, page: null, name: null}
    week_starts_on: sunday
    item_key: [item_id]
    currency: USD
    session_max_midnights: 1
    engaged_seconds: 10
    conversion_events: [purchase, sign_up, generate_lead]
    purchase_events: [purchase, in_app_purchase, app_store_subscription_convert, app_store_subscription_renew]
    background_events: [notification_receive, notification_dismiss, app_remove]
    session_id_from_user_property: false
    last_non_direct_days: 30
    look_back_days: 90
    look_ahead_days: 10
    repeat_days: 90
    repeats_within: property
    own_domains: []
    payment_providers:
      [paypal.com, stripe.com, klarna.com, adyen.com, afterpay.com, mollie.com, pay.google.com, shop.app]
    sign_in_providers:
      [accounts.google.*, accounts.youtube.com, appleid.apple.com, account.apple.com, idmsa.apple.com,
       login.microsoftonline.com, login.microsoft.com, login.live.com, account.live.com, login.windows.net,
       b2clogin.com]
    source_from_referrer: true
    tags_in_fragment: true
    routes_in_fragment: false
    click_ids_beat_utms: true
    click_ids:
      - {param: gclid, source: google, medium: cpc, referrers: [youtube]}
      - {param: gbraid, source: google, medium: cpc, referrers: []}
      - {param: wbraid, source: google, medium: cpc, referrers: []}
      - {param: dclid, source: doubleclick, medium: cpm, referrers: []}
      - {param: msclkid, source: bing, medium: cpc, referrers: [yahoo, duckduckgo]}
      - {param: ttclid, source: tiktok, medium: cpc, referrers: []}
      - {param: twclid, source: twitter, medium: cpc, referrers: [t.co, x.com]}
      - {param: li_fat_id, source: linkedin, medium: cpc, referrers: [lnkd.in]}
      - {param: sccid, source: snapchat, medium: cpc, referrers: []}
      - {param: rdt_cid, source: reddit, medium: cpc, referrers: []}
      - {param: epik, source: pinterest, medium: cpc, referrers: []}
      - {param: yclid, source: yandex, medium: cpc, referrers: [ya.ru]}
    source_aliases:
      - {source: facebook, aliases: [fb, ig, instagram, meta, an, msg, th, facebookads, fbads, metaads]}
      - {source: google, aliases: [adwords, googleads, gads]}
      - {source: bing, aliases: [microsoft, bingads, microsoftads, msads]}
      - {source: twitter, aliases: [x, twitterads, xads]}
      - {source: linkedin, aliases: [linkedinads]}
      - {source: tiktok, aliases: [tiktokads]}
      - {source: snapchat, aliases: [snap]}
    channel_rules: []
    bot_rules: [{browser: ".*(headless|bot|crawler|spider|lighthouse|phantomjs).*"}]
    internal_rules: [{traffic_type: internal}]
    strip_url_params: [gclid, gbraid, wbraid, dclid, msclkid, fbclid, srsltid, _ga, _gl]
    exclude_events: []
    exclude_hostnames: []
    custom_columns: []
    tracking_plan: []
    unwatched_names: [gclid, gclsrc, dclid, srsltid, campaign_id, term, content, coupon, debug_mode]
    thresholds:
      min_events: 100
      collapse_ratio: 0.5
      band_low: 0.6
      band_high: 2.0
      spike_share: 0.1
      max_pageviews: 1000
      min_purchases: 10
      faulty_purchase_share: 0.25
      revenue_collapse_ratio: 0.1
  latehits_telemetry_defaults:
    columns:
      {primary_key: primary_key, version: version, device_id: device_id, datatype: datatype, data: data,
       created_at: created_at, inserted_at: inserted_at}
    created_at_unit: seconds
    max_days_late: 3650
    max_days_early: 1
    append_only: false
    metrics: []
