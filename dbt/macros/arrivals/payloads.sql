{# The scalars of a JSON object as event params. `key` is an expression of `_key`. #}
{% macro params_from_json(json, key='_key') -%}
  {%- set value = {'string_value': '_value'} -%}
  {%- for name, type in ga4_export_fields().event_params[0].value.items() if name not in value -%}
    {%- do value.update({name: 'cast(null as ' ~ sql_type(type) ~ ')'}) -%}
  {%- endfor -%}
  {{ json_scalars(json, make_struct({'key': key, 'value': make_struct(value)})) }}
{%- endmacro %}

{# A JSON array of products as GA4's items, over the event's `currency` and `event_name`. #}
{% macro items_from_json(json, is_purchase) -%}
  {%- set price = amount(parse_float(json_text('_item', '$.price'))) -%}
  {%- set quantity = parse_int(json_text('_item', '$.quantity')) -%}
  {%- set price_usd = 'if(upper(coalesce(' ~ json_text('_item', '$.currency') ~ ", currency)) = 'USD', " ~ price ~ ', '
    ~ amount(parse_float(json_text('_item', '$.price_usd'))) ~ ')' -%}
  {%- set known = {'price': price, 'price_in_usd': price_usd, 'quantity': quantity, 'item_params': params_from_json('_item')} -%}
  {%- for name in ['id', 'name', 'brand', 'variant', 'category'] -%}
    {%- do known.update({'item_' ~ name: json_text('_item', '$.' ~ name)}) -%}
  {%- endfor -%}
  {%- do known.update(item_id='coalesce(%s, %s, %s)' % (known.item_id, json_text('_item', '$.product_id'), json_text('_item', '$.sku'))) -%}
  {%- for name, applies in [('item_revenue', is_purchase), ('item_refund', "event_name = 'refund'")] -%}
    {%- for suffix, each in [('', price), ('_in_usd', price_usd)] -%}
      {%- do known.update({name ~ suffix: 'if(' ~ applies ~ ', round(' ~ each ~ ' * coalesce(' ~ quantity ~ ', 1), 6), null)'}) -%}
    {%- endfor -%}
  {%- endfor -%}
  {%- set item = {} -%}
  {%- for name, type in ga4_export_fields()['items'][0].items() -%}
    {%- do item.update({name: known.get(name) or 'cast(null as ' ~ sql_type(type) ~ ')'}) -%}
  {%- endfor -%}
  {{ array_of(json_array(json), '_item', make_struct(item)) }}
{%- endmacro %}
