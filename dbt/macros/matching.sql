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

{% macro is_in_domains(host, domains) -%}
  {{ regex_contains(host, '(?i)(?:^|\\.)' ~ any_word(domains) ~ '$') if domains else 'false' }}
{%- endmacro %}

{# A rule maps columns to patterns. Each pattern must match its whole value, ignoring case. #}
{% macro matches_rule(rule) -%}
  ({% for column, pattern in rule | dictsort -%}
    {{ regex_contains("coalesce(" ~ column ~ ", '')", '(?i)^(?:' ~ pattern ~ ')$') }}{{ ' and ' if not loop.last }}
  {%- endfor %})
{%- endmacro %}

{% macro matches_any_rule(rules) -%}
  ({% for rule in rules %}{{ matches_rule(rule) }}{{ ' or ' if not loop.last }}{% else %}false{% endfor %})
{%- endmacro %}
