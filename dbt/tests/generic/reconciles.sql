{# On each written date of each property, a mart's totals equal those of a model that it is built from.
   `totals` pairs an aggregate over the mart with one over `to`. #}
{% test reconciles(model, to, to_date, totals) %}
  {% set window = window_of_tested_model() %}
  with sides as (
    {%- for side, relation, date_column in [(0, model, window.date_column), (1, to, to_date)] %}
    select property_id, {{ date_column }} as failed_on
      {%- for pair in totals %}, {{ '-' if side }}coalesce({{ pair[side] }}, 0) as total_{{ loop.index }}{% endfor %}
    from {{ relation }}
    where {{ date_column }} {{ window.writes }}
    group by 1, 2
    {{ 'union all' if loop.first }}
    {%- endfor %}
  )

  select property_id, failed_on
    {%- for pair in totals %}, cast(sum(total_{{ loop.index }}) as {{ sql_type('float64') }}) as surplus_{{ loop.index }}{% endfor %}
  from sides
  group by 1, 2
  -- A cent, and the rounding of large floats.
  having {% for pair in totals %}{% set total = 'total_' ~ loop.index -%}
    abs(sum({{ total }})) > 0.01 + 1e-9 * max(abs({{ total }})){{ ' or ' if not loop.last }}
  {%- endfor %}
{% endtest %}
