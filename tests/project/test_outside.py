"""Models of the user's that read something beside their parents."""

import pytest

from latehits.project import outside
from latehits.report import words
from latehits.resources import resource
from tests.support.small import WINDOW, Small

FROM_STAGING = "from {{ ref('staged') }} where day {{ window.reads }}"
CUSTOM = {
    "salted.sql": WINDOW + "select day, md5('{{ env_var('SALT') }}') as salted " + FROM_STAGING,
    "priced.sql": WINDOW
    + """select day, price from {{ ref('staged') }} as staged, crm.prices
        where staged.page = prices.page and day {{ window.reads }}""",
    "doubled.sql": WINDOW + "select day, price * 2 as price from {{ ref('priced') }}",
}


@pytest.fixture(scope="module", autouse=True)
def salt():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SALT", "first-secret")
        yield


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    site = Small(tmp_path_factory.mktemp("outside"), custom=CUSTOM)
    site.values("create schema crm; create table crm.prices as select 'mug' as page, 5 as price")
    for number in (1, 9):
        site.write(number, "d,1,,mug")
    site.reprocess()
    assert site.status().is_up_to_date
    return site


def test_a_changed_variable_makes_its_model_stale_and_is_stored_nowhere(
    built, tmp_path, monkeypatch
):
    site = built.copied_to(tmp_path)
    monkeypatch.setenv("SALT", "second-secret")
    status = site.status()
    assert (status.changes, status.is_up_to_date) == (["The variable SALT has changed."], False)
    assert [name for name, days in status.state.stale.items() if days] == ["salted"]
    site.do_as_status_says()
    assert site.values("select salted = md5('second-secret') from salted") == [True, True]
    assert site.status().is_up_to_date
    assert site.files_with("-secret") == []
    compiled = [each for each in site.pipeline().project.compiled.rglob("*") if each.is_file()]
    assert [each for each in compiled if b"first-secret" in each.read_bytes()] == []


def test_a_changed_table_makes_its_model_stale_and_a_daily_run_redoes_the_lookback(built, tmp_path):
    site = built.copied_to(tmp_path)
    site.values("update crm.prices set price = 7")
    assert site.status().changes == ["The table crm.prices has changed."]
    site.run()
    assert site.values("select price from doubled") == [10, 14]
    assert not site.status().is_up_to_date
    site.do_as_status_says()
    assert site.values("select price from doubled") == [14, 14]
    assert site.status().is_up_to_date


def test_status_does_not_vouch_for_a_table_of_which_nothing_tells(built, monkeypatch):
    monkeypatch.setattr(type(built.pipeline().warehouse), "version_of", lambda *_: None)
    status = built.status()
    assert (status.unvouched, status.is_up_to_date) == (["priced"], False)
    assert any("priced may differ from a rebuild" in each.text for each in words.advice(status))


@pytest.mark.parametrize(
    ("sql", "tables"),
    [
        ("select a, b.c from {{ ref('x') }} as b left join crm.prices using (a)", ["crm.prices"]),
        ("SELECT 1 FROM `my-project.crm.prices` p, rates r", ["`my-project.crm.prices`", "rates"]),
        ('from (select a, b from one) as x, "My Rates" order by a, b', ['"My Rates"', "one"]),
        ("select 1 from a join b on a.x in (1, 2), c group by d, e", ["a", "b", "c"]),
        ("with x as (from t), y as (from x) from y union all from u", ["t", "u"]),
        ("select extract(day from {{ d }}), a is distinct from b from {{ this }}", []),
        ("select 'from a' from {{ ref('x') }}, unnest(items) -- from b\n/* join c */", []),
        ("select 1 from ({{ deduplicate(ref('x'), 'a', 'b') }})", []),
        ("{{ latehits.deduplicate('crm.prices', 'a', 'b') }}", ["crm.prices"]),
        (resource("dbt").joinpath("models/custom/fct_content_events.sql").read_text(), []),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_the_tables_that_a_query_names(sql, tables):
    assert (outside.tables_in(sql), outside.reads_the_unknowable(sql)) == (tables, False)


@pytest.mark.parametrize(
    "sql",
    [
        "select current_date",
        "select 1 from {{ var('prices') }}",
        "select 1 from {{ mine() }} {% macro mine() %}crm.prices{% endmacro %}",
        "select 1 from 'rates.csv'",
        "select 1 from x, read_parquet('rates')",
        "{% set name = 'crm.prices' %} select 1 from {{ name }}",
        "select 1 from x join {{ target.schema }}.prices using (a)",
        "select {{ run_query('select max(a) from t')[0][0] }}",
        "select '{{ env_var('A' ~ 'B') }}'",
    ],
)
def test_what_has_no_fingerprint(sql):
    assert outside.reads_the_unknowable(sql)
