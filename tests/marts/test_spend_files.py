"""Spend as ad platforms and spreadsheets save it."""

import os

import pytest

from latehits.errors import BadInput
from latehits.settings import load_settings
from latehits.settings.spend import SpendSource
from latehits.sources.spend.files import SpendFiles


def read(path, **options):
    settings = SpendSource(**{"file": path, "source": "ads", "medium": "cpc"} | options)
    shards = SpendFiles(path, settings, "USD").shards()
    return [
        line.split("\t") for _, each in sorted(shards.items()) for line in each.lines.split("\n")
    ]


def saved(folder, content, name="spend.csv"):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


ROW = ["2024-03-13", "ads", "cpc", "café", "EUR", "1234500000", "1200", ""]
FORMS = {
    "plain": "date,campaign,cost,currency,clicks\n2024-03-13,Café,1234.5,EUR,1200\n",
    "pandas": ",day,campaign,cost,currency,clicks,impr\n0,20240313,Café,1.2345E+03,eur,1200.0,NaN",
    "Google Ads": (
        'Campaign report\n"March 1, 2024 - March 31, 2024"\n'
        "Day\tCampaign\tCurrency code\tCost\tCost / conv.\tClicks\tImpr.\n"
        '2024-03-13\tCafé\tEUR\t"1,234.50"\t3\t"1,200"\t --\n'
        '2024-03-13\tTotal: Account\tEUR\t"1,234.50"\t3\t"1,200"\t --\n'
    ).encode("utf-16"),
    "Meta": (
        "Campaign name,Day,Amount spent (EUR),Link clicks,Clicks (all),Reporting starts\n"
        ",,1234.5,1200,9999,2024-03-01\nCafé,2024-03-13,1234.5,1200,9999,2024-03-13\n"
    ),
    "Microsoft": (
        '\ufeff"Report Name: Spend"\r\n"Rows: 1"\r\n\r\n"TimePeriod","CampaignName","Spend",'
        '"CurrencyCode","Clicks"\r\n"3/13/2024","Café","1234.50","EUR","1200"\r\n'
        '"Total","-","1234.50","-","1200"\r\n\r\n"©2024 Microsoft Corporation."\r\n'
    ),
    "a German spreadsheet": (
        "sep=;\r\nDate;Campaign;Cost;Clicks;;\r\n13.03.24; Café ;1.234,50 €;1.200;;\r\n;;;;;\r\n"
    ).encode("cp1252"),
    "split by device": (
        "DATE,Campaign,Device,Cost,Clicks\n"
        '"Wed, Mar 13, 2024",café,phone,EUR 1 000.25,200.0\n'
        "2024-03-13 00:00:00,CAFÉ,desktop,€240.25,1000\n45364,café,credit,(€6.00),\n"
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_row(tmp_path, form):
    assert read(saved(tmp_path, FORMS[form])) == [ROW]


@pytest.mark.parametrize(
    ("rows", "message", "options", "day", "micros"),
    [
        ("01/02/2024,a,5", "day or its month first", {"date_order": "day_first"}, "02-01", 5e6),
        ('2024-01-02,a,"1,234"', "Set decimal_mark", {"decimal_mark": "."}, "01-02", 1234e6),
        ("2024-01-02,a,1.234", "Set decimal_mark", {"decimal_mark": "."}, "01-02", 1234e3),
        ("2024-01-02,a,5 kr", "which currency", {"currency": "SEK"}, "01-02", 5e6),
    ],
)
def test_what_is_ambiguous_needs_a_setting(tmp_path, rows, message, options, day, micros):
    file = saved(tmp_path, f"date,campaign,cost\n{rows}")
    with pytest.raises(BadInput, match=f"spend.csv, line 2: .*{message}"):
        read(file)
    [row] = read(file, **options)
    assert (row[0], int(row[5])) == (f"2024-{day}", micros)


def test_a_campaign_may_be_called_total(tmp_path):
    file = saved(tmp_path, "date,campaign,cost\nMar 5 2024,Total recall,5\nTotal (1 row),,5")
    assert [row[3] for row in read(file)] == ["total recall"]


def test_one_row_settles_how_the_others_are_read(tmp_path):
    file = saved(tmp_path, "date;cost\n01/02/2024;1.234\n13/02/2024;0,5\n")
    assert [(row[0], row[5]) for row in read(file)] == [
        ("2024-02-01", "1234000000"),
        ("2024-02-13", "500000"),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (b"PK\x03\x04\x00\x00\x81\x8d", "is not text"),
        ("Datum,Kosten\n2024-01-02,5", "no date column among: Datum, Kosten"),
        ("date,cost,cost\n2024-01-02,5,6", "several cost columns"),
        ("date,campaign,cost\n2024-02-30,a,5", "line 2: '2024-02-30' is no date"),
        ("date,campaign,cost\n,a,5", "line 2: '' is no date"),
        ("date,campaign,cost\n2024-01-02,a,5,50", "it has 4 cells"),
        ("date,campaign,cost\n2024-01-02,a", "it has 2 cells"),
        ('date,campaign,cost\n2024-01-02,"a,5\n2024-01-03,b,5', "Check its quotes"),
        ("date,cost\n2024-01-02,five", "'five' is no number"),
        ("date,cost\n2024-01-02,5k", "'5k' is no amount"),
        ("date,cost,currency\n2024-01-02,€5,USD", "is not in USD"),
        ("date,cost,clicks\n2024-01-02,5,1.5", "'1.5' is no whole number"),
        ("Reporting starts,Reporting ends,Spend\n2024-01-01,2024-01-31,5", "one row per day"),
        (b"x" * 20_000_001, "over 20 MB"),
    ],
    ids=lambda each: str(each[:30]),
)
def test_a_file_that_cannot_be_read_says_why(tmp_path, content, message):
    with pytest.raises(BadInput, match=message):
        read(saved(tmp_path, content))


def test_columns_can_be_named_and_a_source_must_be(tmp_path):
    file = saved(tmp_path, "Datum,Kosten\n2024-01-02,5")
    columns = {"date": "datum", "cost": "Kosten"}
    assert read(file, columns=columns) == [
        ["2024-01-02", "ads", "cpc", "(not set)", "USD", "5000000", "", ""]
    ]
    with pytest.raises(BadInput, match="set `source` to the utm_source"):
        read(file, columns=columns, source=None)


def test_of_overlapping_downloads_the_latest_counts(tmp_path):
    older = saved(tmp_path, "date,cost\n2024-01-01,1\n2024-01-02,2", "report.csv")
    saved(tmp_path, "date,cost\n2024-01-02,3", "report (1).csv")
    saved(tmp_path, b"\0", "~$report.csv")
    os.utime(older, (0, 0))
    assert [row[5] for row in read(tmp_path)] == ["1000000", "3000000"]


@pytest.mark.parametrize(
    ("ga4", "message"),
    [
        ({"spend": [{"file": "a", "table": "b.c"}]}, "exactly one of"),
        ({"spend": ["a.csv", "a.csv"]}, "one place twice"),
        ({"spend": "a.csv", "properties": [{"id": "a"}, {"id": "b"}]}, "several properties"),
        ({"spend": {"file": "a.csv", "property": "defualt"}}, "Did you mean default"),
        ({"spend": {"table": "a.b`; drop"}}, "dataset.table"),
        ({"funnels": [{"name": "a", "steps": ["x", "y"]}] * 2}, "listed 2 times"),
        ({"funnels": []}, "funnels: false"),
        ({"marts": {"cohort": False}}, "Did you mean cohorts"),
    ],
)
def test_wrong_settings_are_refused(ga4, message):
    with pytest.raises(BadInput, match=message):
        load_settings(None, {"ga4": ga4})
