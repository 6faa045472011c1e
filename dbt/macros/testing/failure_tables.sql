{# Failing rows depend on the run, so their tables are named like the ledger's. #}
{% macro generate_alias_name(custom_alias_name=none, node=none) -%}
  {{ 'ops_' if node.resource_type == 'test' }}{{ default__generate_alias_name(custom_alias_name, node) | trim }}
{%- endmacro %}
