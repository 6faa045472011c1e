{# A query of the numbered events of `relation`, each with its `touch` or null, and the `touch_rank`
   by which a session takes its first. #}
{% macro with_touches(relation) -%}
  {%- set start_events = ['session_start', 'first_visit', 'first_open'] -%}
  {%- set escaped_ampersand = '(?i)(?:&(?:amp(?:;|%3B))+|&?#0?38;)' -%}
  -- A link that was copied out of HTML has `&amp;` between its parameters, which hides them from the tracker.
  with escaped as (
    select
      *,
      if(
        {{ regex_contains('page_location', escaped_ampersand ~ 'utm_') }},
        {{ url_query(regex_replace('page_location', escaped_ampersand, '&')) }},
        null
      ) as escaped_query
    from {{ relation }}
  ),

  unescaped as (
    select * replace (
      {%- for field in ['source', 'medium', 'campaign', 'term', 'content'] %}
      if(escaped_query is null, utm_{{ field }}, coalesce({{ query_param('escaped_query', 'utm_' ~ field) }}, utm_{{ field }}))
        as utm_{{ field }}{{ ',' if not loop.last }}
      {%- endfor %}
    )
    from escaped
  ),

  placed as (
    select
      *,
      case
        when escaped_query is not null and utm_source is not null then 'url'
        -- A referral is only the tracker's guess from the referrer, such as a mail app. UTMs say it outright.
        when utm_source is not null and lower(coalesce(collected_medium, param_medium)) = 'referral' then 'url'
        when {{ records_a_touch('collected', start_events) }} then 'collected'
        when {{ records_a_touch('param', start_events) }} then 'params'
        when coalesce(utm_source, utm_medium, utm_campaign) is not null then 'url'
        when event_name = 'first_open' and {{ known('first_user_source') }} is not null then 'install'
        {%- if setting('source_from_referrer') %}
        when is_page_view and not follows_a_view and referrer_hostname is not null then 'referrer'
        {%- endif %}
      end as touch_origin
    from unescaped
  ),

  recorded as (
    select
      *,
      {%- for field, of_install, of_referrer in [
        ('source', 'first_user_source', regex_replace('referrer_hostname', '^www\\.', '')),
        ('medium', 'first_user_medium', "'referral'"),
        ('campaign', 'first_user_campaign', "'(referral)'"),
        ('term', 'null', 'null'),
        ('content', 'null', 'null'),
      ] %}
      case touch_origin
        when 'collected' then collected_{{ field }}
        when 'params' then {{ known('param_' ~ field) }}
        when 'url' then {{ known('utm_' ~ field) }}
        when 'install' then {{ known(of_install) }}
        when 'referrer' then {{ of_referrer }}
      end as touch_{{ field }}{{ ',' if not loop.last }}
      {%- endfor %}
    from placed
  ),

  judged as (
    select
      *,
      case
        when touch_origin is null then false
        when lower(touch_source) = '(direct)' then coalesce(lower(touch_medium), '(none)') != '(none)'
        when touch_source is null or coalesce(lower(touch_medium), 'referral') != 'referral' then true
        when lower(touch_source) in (page_hostname, {{ regex_replace('page_hostname', '^www\\.', '') }}) then false
        when touch_origin = 'referrer' and {{ site_label('touch_source') }} = {{ site_label('page_hostname') }} then false
        else not {{ is_in_domains(
          'touch_source', setting('own_domains') + setting('payment_providers') + setting('sign_in_providers')
        ) }}
      end as is_arrival
    from recorded
  ),

  repaired as (
    select
      *,
      case
        when click_id_param is null then false
        when not is_arrival or touch_source is null then true
        when coalesce(lower(touch_medium), 'organic') in ('organic', 'referral') then true
        else {{ 'not ' ~ matches_rule({'touch_medium': paid_mediums() ~ '|' ~ display_mediums()})
          if setting('click_ids_beat_utms') else 'false' }}
      end as is_ad_click
    from judged
  )

  select
    *,
    if(
      is_ad_click or is_arrival,
      {{ make_struct({
        'source': 'if(is_ad_click, ' ~ click_id_meaning('click_id_param', 'source') ~ ", coalesce(touch_source, '(not set)'))",
        'medium': 'if(is_ad_click, ' ~ click_id_meaning('click_id_param', 'medium') ~ ", coalesce(touch_medium, '(not set)'))",
        'campaign': "if(touch_campaign is null or (is_ad_click and touch_campaign in ('(organic)', '(direct)', '(referral)')),"
          ~ " '(not set)', touch_campaign)",
        'term': 'touch_term',
        'content': 'touch_content',
        'is_from_referrer': "not is_ad_click and touch_origin = 'referrer'",
        'is_google_ads_landing': "click_id_param in ('gclid', 'gbraid', 'wbraid') and not follows_a_view",
      }) }},
      null
    ) as touch,
    event_number + cast(1000000000 as int64) * case
      when not is_ad_click and touch_origin in ('install', 'referrer') then 3
      -- These often carry placeholders such as `(cpc)`, so they yield to the landing.
      when {{ is_one_of('event_name', start_events) }} then 2
      when follows_a_view then 4
      else 1
    end as touch_rank
  from repaired
{%- endmacro %}

{# Whether the columns with this prefix hold a touch. After the first view, a source with no medium is a
   site's own label, as in `share` with `source=footer`. #}
{% macro records_a_touch(prefix, start_events) -%}
  {%- set campaign_events = ['firebase_campaign', 'campaign_details', 'dynamic_link_first_open', 'dynamic_link_app_open'] -%}
  coalesce({{ known(prefix ~ '_source') }}, {{ known(prefix ~ '_medium') }}, {{ known(prefix ~ '_campaign') }}) is not null
  and (
    not follows_a_view
    or {{ known(prefix ~ '_medium') }} != '(none)'
    or {{ is_one_of('event_name', start_events + campaign_events) }}
  )
{%- endmacro %}

{# The source or medium that a click id stands for. #}
{% macro click_id_meaning(click_id_param, field) -%}
  case
    when false then cast(null as string)
    {%- for click in setting('click_ids') %}
    when {{ click_id_param }} = {{ text(click.param) }} then {{ text(click[field]) }}
    {%- endfor %}
    -- Staged under a setting that has changed since.
    else '(not set)'
  end
{%- endmacro %}
