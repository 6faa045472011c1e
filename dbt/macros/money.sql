{# The sum of the amounts that are known, where null stands for one that is not. With nothing known to
   add up, it is null too, and never 0. So totals of totals agree at any grain. #}
{% macro sum_money(expression, over='') -%}
  {%- set total = 'cast(sum(' ~ to_decimal(expression) ~ ') ' ~ over ~ ' as ' ~ sql_type('float64') ~ ')' -%}
  if(count({{ expression }}) {{ over }} < count(*) {{ over }}, nullif({{ total }}, 0), {{ total }})
{%- endmacro %}

{# An amount in USD, from itself and from what its source says of it in USD. `rates` is a row with the columns
   currency_code, currency_rate and usd_rate of int_amounts. #}
{% macro in_usd(own, recorded_usd, rates) -%}
  coalesce(
    {{ known_usd(own, recorded_usd) }},
    if({{ rates }}.currency_code = 'USD', {{ own }}, round({{ own }} * {{ rates }}.currency_rate / {{ rates }}.usd_rate, 6))
  )
{%- endmacro %}

{# The same in the reporting currency. Without a rate of its own, its value in USD is converted. #}
{% macro in_base(own, recorded_usd, rates) -%}
  {%- if setting('currency') == 'USD' -%}
    {{ in_usd(own, recorded_usd, rates) }}
  {%- else -%}
    coalesce(
      if({{ rates }}.currency_code = {{ text(setting('currency')) }} or {{ own }} = 0, {{ own }}, null),
      round({{ own }} * {{ rates }}.currency_rate, 6),
      round({{ known_usd(own, recorded_usd) }} * {{ rates }}.usd_rate, 6)
    )
  {%- endif -%}
{%- endmacro %}

{# GA4's export writes 0 for an amount that it does not have, or cannot convert. #}
{% macro known_usd(own, recorded_usd) -%}
  if({{ own }} = 0, coalesce({{ recorded_usd }}, 0), nullif({{ recorded_usd }}, 0))
{%- endmacro %}

{# Goes after `from` or `join`: the feed's rates on the dates that a model writes. #}
{% macro fed_rates(window) -%}
  {%- if has_feed('rates') -%}
    (
      select property_id, rate_date, currency, rate from {{ ref('stg_rates') }}
      where rate_date {{ window.writes }} and to_currency = {{ text(setting('currency')) }}
    )
  {%- else -%}
    ({{ no_rows({'property_id': 'string', 'rate_date': 'date', 'currency': 'string', 'rate': 'float64'}) }})
  {%- endif -%}
{%- endmacro %}

{# For a test: what to do about an amount that could not be converted. #}
{% macro missing_rate_advice(currency, day) -%}
  concat(
    'No rate from ', {{ currency }}, {{ text(' to ' ~ setting('currency') ~ ' on ') }}, cast({{ day }} as string),
    {{ text(
      '. Add it to the file or table that ga4.rates names.' if has_feed('rates')
      else '. Set ga4.rates to a file or table of rates, or ga4.currency to the currency that you sell in.'
    ) }}
  )
{%- endmacro %}
