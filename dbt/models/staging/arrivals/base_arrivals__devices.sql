-- The same rows, with what the user agent says where no enrichment has described the device.
{{ config(materialized='ephemeral', enabled=arrival_rules() | length > 0) }}

select
    * replace (
        coalesce(device_category, case
            when strpos(useragent, 'iPad') > 0 or strpos(useragent, 'Tablet') > 0 then 'tablet'
            when strpos(useragent, 'Mobi') > 0 or strpos(useragent, 'iPhone') > 0 then 'mobile'
            when strpos(useragent, 'Android') > 0 then 'tablet'
            when strpos(useragent, 'Windows') > 0 or strpos(useragent, 'Macintosh') > 0 then 'desktop'
            when strpos(useragent, 'X11') > 0 then 'desktop'
        end) as device_category,
        coalesce(operating_system, case
            when strpos(useragent, 'Windows') > 0 then 'Windows'
            when strpos(useragent, 'iPhone') > 0 or strpos(useragent, 'iPad') > 0 then 'iOS'
            when strpos(useragent, 'Android') > 0 then 'Android'
            when strpos(useragent, 'Macintosh') > 0 then 'Macintosh'
            when strpos(useragent, 'CrOS') > 0 then 'Chrome OS'
            when strpos(useragent, 'Linux') > 0 then 'Linux'
        end) as operating_system,
        coalesce(browser, case
            when strpos(useragent, 'Edg') > 0 then 'Edge'
            when strpos(useragent, 'OPR/') > 0 then 'Opera'
            when strpos(useragent, 'SamsungBrowser/') > 0 then 'Samsung Internet'
            when strpos(useragent, 'Firefox/') > 0 or strpos(useragent, 'FxiOS/') > 0 then 'Firefox'
            when strpos(useragent, 'Chrome/') > 0 or strpos(useragent, 'CriOS/') > 0 then 'Chrome'
            when strpos(useragent, 'Safari/') > 0 then 'Safari'
        end) as browser,
        coalesce(
            is_marked_bot
            -- Cubot makes phones.
            or {{ regex_contains(
                "replace(lower(useragent), 'cubot', '')", 'bot\\b|crawler|spider|headless|lighthouse|phantomjs'
            ) }}
            {%- if 'crawlers' in var('latehits', {}) %}
            -- A maintained list. Only a browser is held to it, since an app's user agent starts with its own name.
            or (
                coalesce(platform, 'WEB') in ('WEB', 'BROWSER')
                and {{ regex_contains('useragent', setting('crawlers')) }}
            )
            {%- endif %},
            false
        ) as is_marked_bot
    )
from {{ ref('base_arrivals__grouped') }}
