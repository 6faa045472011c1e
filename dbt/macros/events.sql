{# Goes after `from`: the events of every format. #}
{% macro staged_events() %}{{ return(ref('latehits', 'int_events')) }}{% endmacro %}
