-- The same rows, with their traffic source as each place that can hold one has it.
{{ config(materialized='ephemeral', enabled='ga4' in formats()) }}
{% set click_params = setting('click_ids') | map(attribute='param') | list %}

with parsed as (
    select
        *,
        {{ event_param('page_referrer') }} as raw_referrer,
        {{ event_param('source') }} as param_source,
        {{ url_query('raw_location') }} as raw_query,
        {{ fragment_query('raw_location') }} as raw_fragment,
        session_traffic_source_last_click.cross_channel_campaign as cross_channel,
        session_traffic_source_last_click.manual_campaign as manual,
        {{ known('session_traffic_source_last_click.google_ads_campaign.campaign_name') }} as ads_campaign
    from {{ ref('base_ga4__keys') }}
),

queries as (
    select
        *,
        {{ url_host('raw_referrer') }} as referrer_host,
        {{ tagged_query('raw_query', 'raw_fragment') }} as utm_query,
        -- Every place that can hold a click id, as one query string.
        concat(
            coalesce(raw_query, ''), '&',
            coalesce(raw_fragment, ''), '&',
            coalesce('gclid=' || collected_traffic_source.gclid, ''), '&',
            coalesce('dclid=' || collected_traffic_source.dclid, ''), '&',
            {{ array_text(
                array_where('event_params', '_param', is_one_of('_param.key', click_params)), '_param',
                "coalesce('&' || _param.key || '=' || " ~ param_text() ~ ", '')", sort=false
            ) }}
        ) as click_query
    from parsed
)

select
    *,
    if({{ parse_as(event_param('ignore_referrer'), 'boolean') }}, null, referrer_host) as referrer_hostname,
    {{ known('collected_traffic_source.manual_source') }} as collected_source,
    {{ known('collected_traffic_source.manual_medium') }} as collected_medium,
    {{ known('collected_traffic_source.manual_campaign_name') }} as collected_campaign,
    {{ known('collected_traffic_source.manual_term') }} as collected_term,
    {{ known('collected_traffic_source.manual_content') }} as collected_content,
    {{ event_param('medium') }} as param_medium,
    {{ event_param('campaign') }} as param_campaign,
    {{ event_param('term') }} as param_term,
    {{ event_param('content') }} as param_content,
    {{ query_param('utm_query', 'utm_source') }} as utm_source,
    {{ query_param('utm_query', 'utm_medium') }} as utm_medium,
    {{ query_param('utm_query', 'utm_campaign') }} as utm_campaign,
    {{ query_param('utm_query', 'utm_term') }} as utm_term,
    {{ query_param('utm_query', 'utm_content') }} as utm_content,
    {{ click_id_param('click_query', 'coalesce(collected_traffic_source.manual_source, param_source)') }}
        as click_id_param,
    {{ regex_extract('click_query', '(?i)(?:^|&)gclid=([^&]+)') }} as gclid,
    traffic_source.source as first_user_source,
    traffic_source.medium as first_user_medium,
    traffic_source.name as first_user_campaign,

    -- Google's last-click record: the cross-channel one, else Google Ads, else the manual one
    case
        when cross_channel.source is not null then cross_channel.source
        when ads_campaign is not null then 'google'
        else manual.source
    end as last_click_source,
    case
        when cross_channel.source is not null then cross_channel.medium
        when ads_campaign is not null then 'cpc'
        else manual.medium
    end as last_click_medium,
    case
        when cross_channel.source is not null then cross_channel.campaign_name
        else coalesce(ads_campaign, manual.campaign_name)
    end as last_click_campaign,
    cross_channel.default_channel_group as last_click_channel
from queries
