{# A value from latehits.yml. Call it with a literal name: that is how latehits learns which
   models a changed setting makes stale. Nested in one var, users' text is never rendered as Jinja. #}
{% macro setting(name) %}
  {% set given = var('latehits', {}) %}
  {{ return(given[name] if name in given else var('latehits_defaults')[name]) }}
{% endmacro %}
