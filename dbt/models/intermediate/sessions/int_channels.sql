-- One row per session, with the source, medium and campaign of its touch, and the channel that they make.
{{ config(materialized='ephemeral') }}

with listed as (
    {{ with_source_category(ref('int_session_totals')) }}
),

categorized as (
    select
        *,
        touch.is_from_referrer and source_category = 'search' and strpos(listed_source, '.') = 0 as _is_search,
        -- The last-click record is set when a session starts, so only a landing's click can be the one it describes.
        touch.is_google_ads_landing and {{ matches_rule({
            'touch.source': 'google.*|adwords|youtube.*',
            'last_click_source': 'google', 'last_click_medium': paid_mediums(),
        }) }} as is_recorded_ad
    from listed
),

sourced as (
    select
        *,
        -- A search engine as the referrer is named as GA4 names it.
        if(_is_search, listed_source, coalesce(touch.source, '(direct)')) as source,
        if(_is_search, 'organic', coalesce(touch.medium, '(none)')) as medium,
        case
            when _is_search then '(organic)'
            -- An auto-tagged ad has no name in its URL.
            when
                is_recorded_ad
                and touch.campaign in ('(not set)', '(cpc)', '(organic)', '(direct)', '(referral)', '(cross-network)')
                and last_click_campaign
                not in ('(not set)', '(cpc)', '(organic)', '(direct)', '(referral)', '(cross-network)')
                then last_click_campaign
            else coalesce(touch.campaign, '(direct)')
        end as campaign,
        touch.term,
        touch.content,
        if(is_recorded_ad, last_click_channel, null) as ads_channel
    from categorized
)

select *, {{ channel() }} as channel
from sourced
