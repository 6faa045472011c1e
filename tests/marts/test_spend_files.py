"""Spend as ad platforms and spreadsheets save it."""

import os
import re
import time

import pytest

from latehits.errors import BadInput
from latehits.settings import load_settings
from latehits.settings.spend import SpendSource
from latehits.sources.spend.files import SpendFiles
from tests.models.building import on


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
    "Google Ads in German": (
        "Kampagnenbericht\n1. März 2024 - 31. März 2024\n"
        "Tag,Kampagne,Kampagnentyp,Währungscode,Kosten,Klicks\n"
        '"Mi., 13. März 2024",Café,Suche,EUR,"1.234,50",1.200\n'
        '"Mi., 13. März 2024",Gesamt: Konto, --,EUR,"1.234,50",1.200\n'
    ),
    "Meta in French": (
        "Début des rapports;Fin des rapports;Nom de la campagne;Montant dépensé (EUR);Clics\n"
        "2024-03-01;2024-03-31;;1 234,50;1 200\n13 mars 2024;13 mars 2024;Café;1 234,50;1 200\n"
    ),
    "Japanese": "日,キャンペーン,通貨コード,費用,クリック数\n2024年3月13日(水),Café,EUR,1234.5,1200",
    "a currency known by its codes": "day,campaign,Sarafu,cost,clicks\n3/13/24,Café,EUR,1234.5,1200",
    "a currency in the title": "Currency: EUR\nday,campaign,cost,clicks\n13-Mar-24,Café,1234.5,1200",
    "an API's millionths": "day,campaign,cost_micros,currency,clicks\n2024-03-13,Café,1234500000,EUR,1200",
    "rates beside counts": (
        "Day,Campaign,Cost in €,Clicks,Impr. (Top) %,Impr.,Impr. (Abs. Top) %\n"
        "2024-03-13,Café,1234.5,1200,81.5%,--,40%"
    ),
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


@pytest.mark.parametrize(
    "content",
    [
        'day,cost,currency\n2024-01-02,"1,234",JPY',
        'day,cost,impr\n2024-01-02,"1,234","12,345"',
        "day;cost;clicks\n2024-01-02;1.234;2.500",
    ],
)
def test_whole_numbers_show_how_thousands_are_parted(tmp_path, content):
    [row] = read(saved(tmp_path, content))
    assert row[5] == "1234000000"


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
        ("Siku,Gharama\n2024-01-02,5", "no date column among: Siku, Gharama"),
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
        ("date_start,date_stop,spend\n2025-03-03,2025-03-31,2900", "runs to 2025-03-31"),
        ("Berichtsstart,Berichtsende,Kosten\n03.03.2025,31.03.2025,5", "one row per day"),
        ("date,cost\nWeek of Mar 3 2025,5", "is no date"),
        ("date,cost\n1-31 Mar 2025,5", "is no date"),
        ("date,cost\n2025-03-03 00:00 - 2025-03-31 23:59,5", "is no date"),
        ("date,campaign,cost\n2024-01-02,a,5\n,a,5", "line 3: '' is no date"),
        ("date,campaign,cost\n2024-01-02,a,60\n2024-01-02,,75", "line 3: it looks like a total"),
        ("date,cost,x,y\n2024-01-02,5,EUR,GBP", "currency in x or y"),
        ("date,cost,currency\n2024-01-02,5,Euro", "'Euro' does not say which currency"),
        ("date,cost (EUR),currency\n2024-01-02,5,GBP", "is not in GBP"),
        (b"x" * 20_000_001, "over 20 MB"),
    ],
    ids=lambda each: str(each[:30]),
)
def test_a_file_that_cannot_be_read_says_why(tmp_path, content, message):
    with pytest.raises(BadInput, match=message):
        read(saved(tmp_path, content))


def test_columns_can_be_named_and_a_source_must_be(tmp_path):
    file = saved(tmp_path, "Siku,Gharama\n2024-01-02,5")
    columns = {"date": "siku", "cost": "Gharama"}
    assert read(file, columns=columns) == [
        ["2024-01-02", "ads", "cpc", "(not set)", "USD", "5000000", "", ""]
    ]
    with pytest.raises(BadInput, match="set `source` to the utm_source"):
        read(file, columns=columns, source=None)


META = "Reporting starts,Reporting ends,Campaign name,Amount spent (USD)"
GOOGLE = "Day,Campaign,Campaign type,Cost"
HATS_AND_SOCKS = {("03", "hats"): 60, ("03", "socks"): 40}


def costs(path, **options):
    return {(row[0][-2:], row[3]): int(row[5]) / 1e6 for row in read(path, **options)}


def lines(header, *rows):
    """A lone digit before a comma is a day of March 2025."""
    return "\n".join([header, *(re.sub(r"\b(\d),", r"2025-03-0\1,", row) for row in rows)])


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (lines(META, "3,3,,100", "3,3,Hats,60", "3,3,Socks,40"), HATS_AND_SOCKS),
        (lines(META, "3,3,,100.01", "3,3,Hats,60", "3,3,Socks,40"), HATS_AND_SOCKS),
        (
            lines(META, "3,4,,130", "3,3,Hats,60", "3,3,Socks,40", "4,4,Hats,30"),
            HATS_AND_SOCKS | {("04", "hats"): 30},
        ),
        # The total of a filtered report, and of each kind of campaign.
        (
            lines(
                GOOGLE, "3,Hats,Search,60", "3,Socks,Video,40", "3,Total: Filtered campaigns, --,100",
                "3,Total: Account, --,170", "3,Total: Search, --,60", "4,Total: Account, --,12",
            ),
            HATS_AND_SOCKS,
        ),
        (
            lines("Day,Campaign,Cost", "3,Hats,60", "3,Socks,40", "3,Total: Account,100", "3,Total: Video,40"),
            HATS_AND_SOCKS,
        ),
        ('Tag,Kampagne,Typ,Währungscode,Kosten\n2025-03-03,Hats,Suche,EUR,"100,00"\n'
         '2025-03-03,Gesamt: Konto, --,EUR,"100,00"', {("03", "hats"): 100}),
        # In a language that has no word listed.
        (lines(GOOGLE, "3,Hats,A,60", "3,Socks,B,40", "3,Jumla: Akaunti, --,100", "3,Jumla: A, --,60"), HATS_AND_SOCKS),
        (lines(GOOGLE, "3,Hats,A,60", "3,Socks,B,40", "3,Jumla,,100"), HATS_AND_SOCKS),
        (lines(GOOGLE, "3,Hats,A,60", "3,Socks,B,40", "Jumla,,,100"), HATS_AND_SOCKS),
        # A pivot table's.
        (
            lines(GOOGLE, "3,Hats,A,60", "4,Hats,A,30", ",Hats,,90", "3,Socks,B,40", "Grand Total,,,130"),
            HATS_AND_SOCKS | {("04", "hats"): 30},
        ),
        (lines("Day,Campaign,Ad group,Cost", "3,Hats,,60", "3,Hats,x,45", "3,Hats,y,15", "3,Socks,,40", "3,Socks,z,40"), HATS_AND_SOCKS),
        (
            lines("Day,Campaign,Ad set,Cost", "3,All,All,100", "3,Hats,All,60", "3,Hats,x,45", "3,Hats,y,15", "3,Socks,All,40", "3,Socks,z,40"),
            HATS_AND_SOCKS,
        ),
        (lines("Campaign,Ad set,Day,Cost", "Hats,All,All,60", "Hats,x,All,60", "Hats,x,3,60", "Socks,y,3,40"), HATS_AND_SOCKS),
        # With no date, whatever it is called. With no cost, it can double nothing.
        (lines("Campaign,Day,Cost", "Hats,3,60", "Socks,3,40", "Jumla ya matokeo 2,-,100"), HATS_AND_SOCKS),
        (lines("Campaign,Day,Cost", "Hats,3,60", "Total of 1 result,-,60"), {("03", "hats"): 60}),
        (lines(META, "3,4,,", "3,3,Hats,60", "3,3,Socks,40"), HATS_AND_SOCKS),
        # Where no column is known to be the campaign.
        (lines("Day,Ad set,Window,Cost", "3,,Several,100", "3,x,Week,60", "3,y,Day,40", "3,z,Day,0"), {("03", "(not set)"): 100}),
        (lines("Day,Kampeni,Cost", "3,Hats,60", "3,Socks,40", "3,Jumla: Akaunti,100"), {("03", "(not set)"): 100}),
        # Spend that only looks like a total.
        (lines(GOOGLE, "3,Hats,A,60", "3,Socks,B,40", "3,Boots,A,100"), HATS_AND_SOCKS | {("03", "boots"): 100}),
        (lines(GOOGLE, "3,Hats,A,60", "3,Socks,,60"), {("03", "hats"): 60, ("03", "socks"): 60}),
        (lines(GOOGLE, "3,Hats,A,60", "3,UK: Socks,B,60"), {("03", "hats"): 60, ("03", "uk: socks"): 60}),
        (lines(GOOGLE, "3,Hats,A,60", "3,Hats,,15"), {("03", "hats"): 75}),
        (lines(GOOGLE, "3,Hats,A,60", "3,All,B,60"), {("03", "hats"): 60, ("03", "all"): 60}),
        (
            lines("Day,Campaign,Cost", "3,Hats,60", "3,Socks,40", "3,UK: Boots,100", "4,UK: Boots,5"),
            HATS_AND_SOCKS | {("03", "uk: boots"): 100, ("04", "uk: boots"): 5},
        ),
        (lines("Day,Note,Cost", "3,new,60", "3,,90"), {("03", "(not set)"): 150}),
        (lines(GOOGLE, "3,Hats,A,60", "3,,B,15"), {("03", "hats"): 60, ("03", "(not set)"): 15}),
        (lines(GOOGLE, "3,,A,15", "3,,B,15"), {("03", "(not set)"): 30}),
        (lines(GOOGLE, "3,Hats,A,60", "3,Total 90,B,95"), {("03", "hats"): 60, ("03", "total 90"): 95}),
        (
            lines("Day,Source,Campaign,Cost", "3,google,Hats,60", "3,radio,,60"),
            {("03", "hats"): 60, ("03", "(not set)"): 60},
        ),
    ],
)  # fmt: skip
def test_a_total_is_known_by_its_shape_and_its_sum(tmp_path, content, expected):
    assert costs(saved(tmp_path, content)) == expected


def test_a_year_of_campaigns_that_look_like_totals_is_read_quickly(tmp_path):
    rows = [f"{on(n // 25)},{'UK: ' * (n % 2)}c{n},{'' if n % 2 else 'A'},{n}" for n in range(9000)]
    file, began = saved(tmp_path, lines(GOOGLE, *rows)), time.process_time()
    assert sum(costs(file).values()) == 8999 * 9000 / 2
    assert time.process_time() - began < 5


def test_a_span_is_refused_whatever_its_columns_are_called(tmp_path):
    file = saved(tmp_path, "Kuanzia,Hadi,Cost\n2025-03-03,2025-03-31,2900")
    with pytest.raises(BadInput, match="runs to 2025-03-31"):
        read(file, columns={"date": "Kuanzia"})


def test_two_accounts_with_one_campaign_add_up(tmp_path):
    saved(tmp_path, lines("Day,Account,Campaign,Cost", "3,North,Brand,100"), "north.csv")
    saved(tmp_path, lines("Day,Account,Campaign,Cost", "3,South,Brand,50"), "south.csv")
    assert costs(tmp_path) == {("03", "brand"): 150}


@pytest.mark.parametrize("names", [("a.csv", "b.csv"), ("b.csv", "a.csv")])
@pytest.mark.parametrize("touched", [0, 1])
def test_of_overlapping_downloads_the_one_that_runs_further_counts(tmp_path, names, touched):
    header = "Day,Campaign ID,Campaign,Cost"
    files = [
        saved(tmp_path, lines(header, "1,77,Hats,10", "2,77,Hats,20", "2,88,Socks,15"), names[0]),
        saved(tmp_path, lines(header, "2,77,Renamed,30", "3,77,Renamed,40"), names[1]),
    ]
    saved(tmp_path, b"\0", "~$a.csv")
    os.utime(files[touched], (0, 0))
    assert costs(tmp_path) == {
        ("01", "hats"): 10,
        ("02", "renamed"): 30,
        ("02", "socks"): 15,
        ("03", "renamed"): 40,
    }


def test_downloads_that_end_alike_must_agree(tmp_path):
    saved(tmp_path, lines("Day,Cost", "2,10", "3,20"), "a.csv")
    saved(tmp_path, lines("Day,Cost", "3,20"), "a (1).csv")
    assert sum(costs(tmp_path).values()) == 30
    saved(tmp_path, lines("Day,Cost", "3,25"), "a (1).csv")
    with pytest.raises(BadInput, match=r"a \(1\).csv and .*a.csv give .* on 2025-03-03"):
        read(tmp_path)


@pytest.mark.parametrize(
    ("ga4", "message"),
    [
        ({"spend": [{"file": "a", "table": "b.c"}]}, "exactly one of"),
        ({"spend": ["a.csv", "a.csv"]}, "one place twice"),
        ({"spend": "a.csv", "properties": [{"id": "a"}, {"id": "b"}]}, "several properties"),
        ({"spend": {"file": "a.csv", "property": "defualt"}}, "Did you mean default"),
        ({"spend": {"table": "a.b`; drop"}}, "dataset.table"),
        ({"funnels": [{"name": "a", "steps": ["x", "y"]}] * 2}, "listed 2 times"),
        ({"rates": {"file": "a", "table": "b.c"}}, "exactly one of"),
        ({"funnels": []}, "funnels: false"),
        ({"marts": {"cohort": False}}, "Did you mean cohorts"),
    ],
)
def test_wrong_settings_are_refused(ga4, message):
    with pytest.raises(BadInput, match=message):
        load_settings(None, {"ga4": ga4})
