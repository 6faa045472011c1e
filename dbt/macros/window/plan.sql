{# The plan that latehits passes: which dates each model writes, where to, and from which shards.
   latehits/run/plan_var.py makes it. It is empty when dbt is run by hand. #}
{% macro latehits_plan() %}{{ return(var('latehits_plan', {})) }}{% endmacro %}

{% macro planned(name) %}{{ return(latehits.latehits_plan().get('models', {}).get(name)) }}{% endmacro %}

{# A place of the plan, [schema, name], as a relation. #}
{% macro relation_at(place) %}
  {{ return(api.Relation.create(target.database, place[0], place[1], type='table')) }}
{% endmacro %}

{# A model's table as readers see it, with none of this run's rows. None before its first build. #}
{% macro published_table(name) %}
  {% if not execute %}{{ return(none) }}{% endif %}
  {% if latehits.latehits_plan() %}
    {% set place = latehits.latehits_plan().stored.get(name) %}
    {{ return(latehits.relation_at(place) if place else none) }}
  {% endif %}
  {% set node = model if model.name == name else graph.nodes['model.latehits.' ~ name] %}
  {{ return(adapter.get_relation(node.database, node.schema, node.alias) or adapter.dispatch('find_table', 'latehits')(node.schema, node.alias)) }}
{% endmacro %}
