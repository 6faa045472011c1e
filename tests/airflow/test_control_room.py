"""The plugin's page: a real browser, scheduler and API server, with logins and a path prefix.

The tests share one history, and run in order.
"""

import os
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import requests
from playwright.sync_api import expect

from tests.airflow.deployment import deployed, runs
from tests.airflow.shop import write_day
from tests.cli.browser import chromium
from tests.support.orders import ago
from tests.support.site import Site

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("control_room")]
USERS = "admin:admin,ops:user,reader:viewer,outsider:user"
REASON = '<img src=x onerror="document.title=1"> {{ 7 * 7 }}'
expect.set_options(timeout=240_000)


@pytest.fixture(scope="module")
def site(tmp_path_factory):

    site = Site(tmp_path_factory.mktemp("site"), ga4={"schedule": None}, airflow={"retries": 0})
    for days_ago in range(1, 9):
        write_day(site.export, days_ago)
    site.reprocess(ago(8), ago(5))
    return site


@pytest.fixture(scope="module")
def airflow(site):
    paths = [str(Path(__file__).parents[2]), *os.environ.get("PYTHONPATH", "").split(os.pathsep)]
    logins = {
        "AIRFLOW__CORE__AUTH_MANAGER": "tests.airflow.logins.Logins",
        "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_USERS": USERS,
        "PYTHONPATH": os.pathsep.join(filter(None, paths)),
    }
    with deployed(site.folder / "airflow", site.config, logins, prefix="/team/air") as running:
        running.api.wait_for_dag("ga4_daily")
        yield running


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


def signed_in(browser, airflow, user):
    """The page, reached as a person reaches it, and the frame that Airflow shows it in."""
    page = browser.new_page(viewport={"width": 1400, "height": 1000})
    page.set_default_timeout(120_000)
    page.goto(f"{airflow.api.url}/plugin/latehits")
    page.locator("[name=username]").fill(user)
    page.locator("[name=password]").fill(airflow.password(user))
    page.locator("[type=submit]").click()
    return page, page.frame_locator("iframe[title=latehits]")


@pytest.fixture(scope="module")
def operator(browser, airflow):
    return signed_in(browser, airflow, "ops")


def press(room, name):
    room.get_by_role("button", name=name).first.click()


def cell(room, row, days_ago):
    """Its middle, on a grid of the last eight days."""
    strip = room.locator(f'.rows > span[title="{row}"] + .strip')
    strip.scroll_into_view_if_needed()
    box = strip.bounding_box()
    return box["x"] + box["width"] * (8.5 - days_ago) / 8, box["y"] + box["height"] / 2


def test_opening_it_starts_nothing_and_a_refresh_shows_the_state(airflow, operator):
    page, room = operator
    expect(room.locator("main")).to_contain_text("No run has left its state yet")
    assert runs(airflow.api, "ga4_reprocess") == []
    press(room, "Refresh")
    expect(room.locator(".advice")).to_contain_text(f"Newest loaded day: {ago(5)}")
    expect(room.locator(".summary")).to_contain_text("As a run left it")

    page.mouse.click(*cell(room, "fct_sessions", 7))
    expect(room.locator(".detail")).to_contain_text(f"fct_sessions, {ago(7)}: up to date.")
    expect(room.locator(".detail")).to_contain_text("Written by cli_")
    page.mouse.down()
    page.mouse.move(*cell(room, "fct_sessions", 2))
    page.mouse.up()
    expect(room.locator(".detail")).to_contain_text(f"{ago(2)}: outstanding. The loading of")
    days = [room.locator(f"[name={each}_date]").input_value() for each in ("start", "end")]
    assert days == [str(ago(7)), str(ago(2))]


def test_the_suggestion_is_priced_and_previewed(site, operator):
    _, room = operator
    before = site.tables()
    press(room, "Take what status suggests")
    room.locator("[name=batch_days]").fill("2")
    press(room, "Show batches and price")
    expect(room.locator("form + .answer")).to_contain_text(f"{ago(2)} to {ago(1)}: 2 shard(s)")
    press(room, "Preview the difference")
    expect(room.locator("form + .answer")).to_contain_text("By channel")
    assert site.tables() == before


def test_a_failed_batch_shows_with_its_incident_and_is_resumed(site, operator):
    page, room = operator
    press(room, "Start")
    expect(room.locator("form + .answer")).to_contain_text("Give a reason")
    shard = write_day(site.export, 1)
    shard.write_bytes(shard.read_bytes()[:-100])
    room.locator("[name=only_outstanding]").uncheck()
    room.locator("[name=reason]").fill(REASON)
    press(room, "Start")
    expect(room.locator(".following li")).to_have_text(
        [f"{ago(4)} to {ago(3)}: built", f"{ago(2)} to {ago(1)}: failed"]
    )
    expect(room.locator(".incidents .red")).to_contain_text(shard.name)
    room.locator(".incidents .red summary").click()
    expect(room.locator(".incidents .red .runbook")).to_contain_text("Extract it again")
    page.mouse.click(*cell(room, "fct_sessions", 1))
    expect(room.locator(".detail")).to_contain_text(re.compile(f"failed. .*{shard.name}"))

    write_day(site.export, 1)
    press(room, "Resume")
    expect(room.locator(".advice.green")).to_contain_text("Up to date")
    expect(room.locator(".following li")).to_have_text([f"{ago(2)} to {ago(1)}: built"])


def test_history_names_the_user_keeps_text_as_text_and_undoes_after_a_confirmation(site, operator):
    _, room = operator
    expect(room.locator(".runs tr").nth(1)).to_contain_text(f"ops: {REASON}")
    assert room.locator("img").count() == 0
    press(room, "Undo…")
    expect(room.locator("h3 + .answer")).to_contain_text("To undo it:")
    assert len(site.tables()["fct_sessions"]) == 8
    press(room, "Undo this run")
    expect(room.locator("h3 + .answer")).to_contain_text("is undone")
    assert len(site.tables()["fct_sessions"]) == 6


def test_it_follows_the_theme_loads_nothing_from_outside_and_links_to_runs(airflow, operator):
    page, room = operator
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    for scheme, paper in [("dark", "rgb(15, 21, 34)"), ("light", "rgb(255, 255, 255)")]:
        page.emulate_media(color_scheme=scheme)
        page.reload()
        expect(room.locator(".rows")).to_be_visible()
        expect(room.locator("body")).to_have_css("background-color", paper)
    assert [url for url in asked if not url.startswith((airflow.api.url, "data:", "blob:"))] == []
    room.locator(".runs a").first.click()
    expect(page).to_have_url(re.compile("/team/air/dags/ga4_undo/runs/manual"))
    expect(page.locator("iframe[title=latehits]")).to_have_count(0)


def test_without_a_login_it_gives_no_data(browser, airflow):
    page = browser.new_page()
    page.goto(f"{airflow.api.url}/latehits/index.html")
    expect(page.locator("#trouble")).to_have_text("Sign in to Airflow to see this page.")
    assert "ga4" not in page.content()
    for name in ("plugin.py", "..%2Fbase.py"):
        assert requests.get(f"{airflow.api.url}/latehits/{name}", timeout=30).status_code == 404


def test_who_may_not_read_a_dag_sees_nothing_of_its_pipeline(browser, airflow):
    page, room = signed_in(browser, airflow, "outsider")
    expect(room.locator("main")).to_have_text("You may read the DAGs of no latehits pipeline.")
    run = runs(airflow.api, "ga4_reprocess")[0]
    state = f"{run}/taskInstances/plan_batches/xcomEntries/latehits_state"
    assert airflow.api.call("GET", state)["value"]
    assert page.request.get(f"{airflow.api.url}/api/v2/{state}").status == 403


def test_who_may_not_trigger_starts_nothing(browser, airflow):
    _, room = signed_in(browser, airflow, "reader")
    before = runs(airflow.api, "ga4_reprocess")
    press(room, "Take what status suggests")
    room.locator("[name=reason]").fill("not mine to start")
    press(room, "Start")
    expect(room.locator("#trouble")).to_contain_text("Airflow does not let you")
    assert runs(airflow.api, "ga4_reprocess") == before


def test_another_site_can_neither_frame_it_nor_act_as_its_user(airflow, operator):
    class OtherSite(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(
                f'<iframe src="{airflow.api.url}/latehits/index.html">'.encode() + b"</iframe>"
            )

    post = """async ([url, body]) => {
      for (const type of ["application/json", "text/plain", ""]) {
        const sent = { method: "POST", credentials: "include", body: new Blob([body], { type }) };
        await fetch(url, sent).catch(() => {});
      }
    }"""
    form = f'{{"logical_date": null, "conf": {{"start_date": "{ago(2)}", "end_date": "{ago(2)}"}}}}'
    page, before = operator[0], runs(airflow.api, "ga4_reprocess")
    with ThreadingHTTPServer(("127.0.0.1", 0), OtherSite) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        # Another port of the same host is the harder case: the browser sends it the cookie.
        page.goto(f"http://127.0.0.1:{server.server_port}")
        page.evaluate(post, [f"{airflow.api.url}/api/v2/dags/ga4_reprocess/dagRuns", form])
        assert urlsplit(page.frames[1].url).scheme == "chrome-error"
        server.shutdown()
    assert runs(airflow.api, "ga4_reprocess") == before
