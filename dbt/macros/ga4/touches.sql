{# A query of the events of `relation` that carry a touch, with its five fields. #}
{% macro event_touches(relation) -%}
  with placed as (
    select
      *,
      case
        -- A referral is only GA4's guess from the referrer, such as a mail app. UTMs say it outright.
        when utm_source is not null and lower(coalesce(collected_medium, param_medium)) = 'referral' then 'url'
        when coalesce(collected_source, collected_medium, collected_campaign) is not null then 'collected'
        when coalesce({{ known('param_source') }}, {{ known('param_medium') }}, {{ known('param_campaign') }}) is not null
          then 'params'
        when coalesce(utm_source, utm_medium, utm_campaign) is not null then 'url'
      end as touch_origin
    from {{ relation }}
  ),

  recorded as (
    select
      session_key, event_number, event_name, page_hostname, click_id_param,
      {%- for field in ['source', 'medium', 'campaign', 'term', 'content'] %}
      {{ known(touch_field(field)) }} as {{ field }}{{ ',' if not loop.last }}
      {%- endfor %}
    from placed
    where touch_origin is not null or click_id_param is not null
  ),

  judged as (
    select
      *,
      coalesce(
        (lower(source) = '(direct)' and coalesce(lower(medium), '(none)') = '(none)')
        or (
          coalesce(lower(medium), 'referral') = 'referral'
          and (
            lower(source) in (page_hostname, {{ regex_replace('page_hostname', '^www\\.', '') }})
            or {{ is_in_domains('source', setting('own_domains') + setting('payment_providers')) }}
          )
        ),
        false
      ) as is_no_source
    from recorded
  ),

  repaired as (
    select
      *,
      click_id_param is not null
        and (is_no_source or source is null or coalesce(lower(medium), 'organic') = 'organic') as is_ad_click
    from judged
  )

  select
    session_key,
    event_number,
    event_name,
    if(is_ad_click, {{ click_id_meaning('click_id_param', 'source') }}, coalesce(source, '(not set)')) as source,
    if(is_ad_click, {{ click_id_meaning('click_id_param', 'medium') }}, coalesce(medium, '(not set)')) as medium,
    if(
      campaign is null or (is_ad_click and campaign in ('(organic)', '(direct)', '(referral)')), '(not set)', campaign
    ) as campaign,
    term,
    content
  from repaired
  where is_ad_click or not is_no_source
{%- endmacro %}

{# The source or medium that a click id stands for. #}
{% macro click_id_meaning(click_id_param, field) -%}
  case
    when false then cast(null as string)
    {%- for click in setting('click_ids') %}
    when {{ click_id_param }} = {{ text(click.param) }} then {{ text(click[field]) }}
    {%- endfor %}
  end
{%- endmacro %}

{# One field of an event's touch, from the place that `touch_origin` names. #}
{% macro touch_field(field) -%}
  case touch_origin
    when 'collected' then collected_{{ field }}
    when 'params' then param_{{ field }}
    when 'url' then utm_{{ field }}
  end
{%- endmacro %}

{# The name of the first click id in latehits.yml that the event carries. #}
{% macro click_id_param(query) -%}
  case
    when false then cast(null as string)
    {%- for click in setting('click_ids') %}
    when {{ regex_contains(query, '(?i)(?:^|&)' ~ any_word([click.param]) ~ '=[^&]') }}
      {%- if click.param in ['gclid', 'dclid'] %}
      or nullif(collected_traffic_source.{{ click.param }}, '') is not null
      {%- endif %}
      or {{ get_param_string(click.param) }} is not null
      then {{ text(click.param) }}
    {%- endfor %}
  end
{%- endmacro %}
