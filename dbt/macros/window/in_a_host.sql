{# What differs when another dbt project installs this one as a package.
   The host's models see these macros only as `latehits.name`, so each one that they can reach calls
   the others that way too. #}
{% macro is_in_a_host() %}{{ return(project_name != 'latehits') }}{% endmacro %}

{# What profiles.yml sets otherwise. Each model has a session of its own, so the host's keep theirs. #}
{% macro set_up_session() %}
  {% if latehits.is_in_a_host() and target.type == 'duckdb' %}
    {% do run_query("set session TimeZone = 'UTC'; set session default_null_order = 'nulls_first_on_asc_last_on_desc'") %}
  {% endif %}
{% endmacro %}
