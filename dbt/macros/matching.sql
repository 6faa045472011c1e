{% macro is_one_of(expression, values) -%}
  {%- if values -%}
    {{ expression }} in ({% for value in values %}{{ text(value) }}{{ ', ' if not loop.last }}{% endfor %})
  {%- else -%}
    false
  {%- endif -%}
{%- endmacro %}

{# A regular expression that matches any of the words, literally. #}
{% macro any_word(words) %}
  {% set escaped = [] %}
  {% for word in words %}{% do escaped.append(modules.re.escape(word)) %}{% endfor %}
  {{ return('(?:' ~ escaped | join('|') ~ ')') }}
{% endmacro %}

{# A domain includes its subdomains. One that ends in `.*` stands for every country's. #}
{% macro is_in_domains(host, domains) -%}
  {%- set pattern = any_word(domains) | replace('\\.\\*', public_suffix()) -%}
  {{ regex_contains(host, '(?i)(?:^|\\.)' ~ pattern ~ '$') if domains else 'false' }}
{%- endmacro %}

{# A rule maps columns to patterns. Each pattern must match its whole value, ignoring case. #}
{% macro matches_rule(rule) -%}
  ({% for column, pattern in rule | dictsort -%}
    {{ regex_contains("coalesce(" ~ column ~ ", '')", '(?i)^(?:' ~ pattern ~ ')$') }}{{ ' and ' if not loop.last }}
  {%- endfor %})
{%- endmacro %}

{# Whether an event matches any of the bot or internal rules, whose keys may also be `param.KEY`, `user_property.KEY` or a custom column. #}
{% macro matches_event_rules(rules, event) %}
  {% set arrays = {'param': 'event_params', 'user_property': 'user_properties'} %}
  {% set conditions = [] %}
  {% for rule in rules %}
    {% set resolved = {} %}
    {% for field, pattern in rule.items() %}
      {% set kind, _, key = field.partition('.') %}
      {% set column = event ~ '.' ~ adapter.quote(field) %}
      {% if key %}
        {% set value = get_param_string(key, event ~ '.' ~ arrays[kind]) %}
      {% elif custom_columns(['event', 'session', 'user', 'url']) | selectattr('column', 'eq', field) | selectattr('type', 'eq', 'float') | list %}
        {% set value = float_text(column) %}
      {% else %}
        {% set value = 'cast(' ~ column ~ ' as string)' %}
      {% endif %}
      {% do resolved.update({value: pattern}) %}
    {% endfor %}
    {% do conditions.append(matches_rule(resolved)) %}
  {% endfor %}
  {{ return('(' ~ (conditions | join(' or ') or 'false') ~ ')') }}
{% endmacro %}
