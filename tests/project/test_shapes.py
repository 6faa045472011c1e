"""What a model of the user's can say of its reach and its storage."""

import pytest

from latehits.errors import BadInput
from latehits.plan.graph import Input
from tests.support.small import Small

TOTAL = "{{ all_history('A total.') }}{{ config(meta={'may_be_view': true}, grants=GRANTS) }}"


def reaching(for_parents):
    window = f"{{% set window = date_window('day', later=3, for_parents={for_parents}) %}}"
    return {"mine.sql": window + "from {{ ref('mart') }} join {{ ref('staged') }} using (day)"}


def test_a_parent_can_reach_less_far_and_a_total_that_is_granted_stays_a_table(tmp_path):
    totals = {
        name: TOTAL.replace("GRANTS", grants) + "select count(*) as n from {{ ref('mart') }}"
        for name, grants in {"open.sql": "{}", "granted.sql": "{'select': ['a']}"}.items()
    }
    custom = reaching({"mart": {"later": 1}}) | totals
    graph = Small(tmp_path, custom=custom).pipeline().graph.as_stored(())
    assert graph.inputs["mine"] == [Input("mart", 0, 1), Input("staged", 0, 3)]
    assert (graph.models["open"].shape, graph.models["granted"].shape) == ("view", "whole")


@pytest.mark.parametrize("for_parents", [{"mart": {"later": 4}}, {"marts": {"later": 1}}])
def test_a_longer_reach_or_an_unknown_parent_is_refused(tmp_path, for_parents):
    with pytest.raises(BadInput, match="mine: for_parents cannot take mart"):
        Small(tmp_path, custom=reaching(for_parents)).pipeline()
