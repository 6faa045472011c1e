-- One row per event of a session, with its `touch` or null, and the `touch_rank` by which the session takes its first.
{{ config(materialized='ephemeral') }}
{% set escaped_ampersand = '(?i)(?:&(?:amp(?:;|%3B))+|&?#0?38;)' %}
{% set no_sources = setting('own_domains') + setting('payment_providers') + setting('sign_in_providers') %}

-- A link that was copied out of HTML has `&amp;` between its parameters, which hides them from the tracker.
with escaped as (
    select
        *,
        if(
            {{ regex_contains('page_location', escaped_ampersand ~ 'utm_') }},
            {{ url_query(regex_replace('page_location', escaped_ampersand, '&')) }},
            null
        ) as escaped_query
    from {{ ref('int_session_events') }}
),

unescaped as (
    select
        * replace (
            {%- for tag in ['utm_source', 'utm_medium', 'utm_campaign', 'utm_term', 'utm_content'] %}
            if(escaped_query is null, {{ tag }}, coalesce({{ query_param('escaped_query', tag) }}, {{ tag }}))
                as {{ tag }}{{ ',' if not loop.last }}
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
            -- After the first view, a source with no medium is a site's own label, as in `share` with `source=footer`.
            {%- for place in ['collected', 'param'] %}
            when
                coalesce(
                    {{ known(place ~ '_source') }}, {{ known(place ~ '_medium') }}, {{ known(place ~ '_campaign') }}
                ) is not null
                and (not follows_a_view or {{ known(place ~ '_medium') }} != '(none)' or event_name in (
                    'session_start', 'first_visit', 'first_open',
                    'firebase_campaign', 'campaign_details', 'dynamic_link_first_open', 'dynamic_link_app_open'
                ))
                then '{{ place }}'
            {%- endfor %}
            when coalesce(utm_source, utm_medium, utm_campaign) is not null then 'url'
            when event_name = 'first_open' and first_user_source not in ('', '(not set)') then 'install'
            {%- if setting('source_from_referrer') %}
            when is_page_view and not follows_a_view and referrer_hostname is not null then 'referrer'
            {%- endif %}
        end as touch_origin
    from unescaped
),

recorded as (
    select
        *
        {%- for field, of_install, of_referrer in [
            ('source', 'first_user_source', regex_replace('referrer_hostname', '^www\\.', '')),
            ('medium', 'first_user_medium', "'referral'"),
            ('campaign', 'first_user_campaign', "'(referral)'"),
            ('term', 'null', 'null'),
            ('content', 'null', 'null'),
        ] %},
        case touch_origin
            when 'collected' then collected_{{ field }}
            when 'param' then {{ known('param_' ~ field) }}
            when 'url' then {{ known('utm_' ~ field) }}
            when 'install' then {{ known(of_install) }}
            when 'referrer' then {{ of_referrer }}
        end as touch_{{ field }}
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
            when touch_origin = 'referrer' and {{ site_label('touch_source') }} = {{ site_label('page_hostname') }}
                then false
            else not {{ is_in_domains('touch_source', no_sources) }}
        end as is_arrival
    from recorded
),

clicked as (
    select
        *,
        case
            when click_id_param is null then false
            when not is_arrival or touch_source is null then true
            when coalesce(lower(touch_medium), 'organic') in ('organic', 'referral') then true
            {%- if setting('click_ids_beat_utms') %}
            when not {{ matches_rule({'touch_medium': paid_mediums() ~ '|' ~ display_mediums()}) }} then true
            {%- endif %}
            else false
        end as is_ad_click
    from judged
),

-- An ad's click has the source and the medium that its click id stands for, unless the settings have lost that id.
repaired as (
    select
        * replace (
            {%- for field in ['source', 'medium'] %}
            case
                when not is_ad_click then coalesce(touch_{{ field }}, '(not set)')
                {%- for click in setting('click_ids') %}
                when click_id_param = {{ text(click.param) }} then {{ text(click[field]) }}
                {%- endfor %}
                else '(not set)'
            end as touch_{{ field }},
            {%- endfor %}
            if(
                is_ad_click and touch_campaign in ('(organic)', '(direct)', '(referral)'),
                '(not set)',
                coalesce(touch_campaign, '(not set)')
            ) as touch_campaign
        )
    from clicked
)

select
    *,
    if(is_ad_click or is_arrival, {{ make_struct({
        'source': 'touch_source', 'medium': 'touch_medium', 'campaign': 'touch_campaign',
        'term': 'touch_term', 'content': 'touch_content',
        'is_from_referrer': "not is_ad_click and touch_origin = 'referrer'",
        'is_google_ads_landing': "click_id_param in ('gclid', 'gbraid', 'wbraid') and not follows_a_view",
    }) }}, null) as touch,
    event_number + cast(1000000000 as int64) * case
        when not is_ad_click and touch_origin in ('install', 'referrer') then 3
        -- These often carry placeholders such as `(cpc)`, so they yield to the landing.
        when event_name in ('session_start', 'first_visit', 'first_open') then 2
        when follows_a_view then 4
        else 1
    end as touch_rank
from repaired
