import os
import re
import shutil
import threading

import pytest
from playwright.sync_api import expect, sync_playwright

import tickwork as tw
from tests.viewer.conftest import PATIENCE, hooked

FLAGS = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking"
    " --disable-component-update --disable-sync"
)
PATIENCE_MS = 1000 * PATIENCE


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop("the viewer's page is tested in a browser, and `chromium` is not on PATH")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS.split())


@pytest.fixture
def visit(browser, view):
    """Opens a tab. No script may fail in it, and it may fetch nothing from anywhere else."""
    context, faults = browser.new_context(viewport={"width": 1300, "height": 800}), []
    context.set_default_timeout(PATIENCE_MS)

    def open_tab(client):
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("request", lambda r: r.url.startswith(client.address) or faults.append(r.url))
        page.goto(client.address)
        page.wait_for_selector("body[data-tick]")
        return page

    yield open_tab
    context.close()
    assert not faults


def scrub(page, tick):
    page.get_by_label("Time").fill(str(tick))
    expect(page.locator("body")).to_have_attribute("data-tick", str(tick))


def enter(page, box, text):
    page.fill(box, text)
    page.press(box, "Enter")


def test_play_pause_and_step(view, visit, pond):
    client = view(pond)
    page = visit(client)
    scrub(page, 50)  # Or on a slow machine, play would reach the world's :ticks and pause itself.
    page.get_by_label("Play").click()
    expect(page.locator("#tick")).not_to_have_value(re.compile("^5[01]$"))
    page.get_by_label("Pause").click()
    tick = client.until(lambda frame: frame["settled"] and not frame["playing"])["tick"]
    page.get_by_label("Step", exact=True).click()
    expect(page.locator("#tick")).to_have_value(str(tick + 1))
    expect(page.locator(".chart b")).to_have_text(str(3 + tick + 1))


def test_a_long_tick_is_explained_until_it_ends(view, visit):
    may_end = threading.Event()
    page = visit(view(hooked(lambda _: may_end.wait(PATIENCE))))
    page.get_by_label("Step", exact=True).click()
    expect(page.locator("#notice")).to_contain_text("Still working")
    may_end.set()
    expect(page.locator("#tick")).to_have_value("1")
    expect(page.locator("#notice")).to_be_empty()


def test_spreading_never_lays_one_place_on_another(view, visit, pond):
    rooms = visit(view(pond)).evaluate(
        """async () => {
          const { layOut, room } = await import("./layout.js");
          const tree = (count, fan) => Array.from({ length: count - 1 }, (_, at) => [at + 1, Math.floor(at / fan)]);
          return [2, 6, 17, 40].flatMap((count) => [1, 2, 40].map((fan) => count * room(layOut(count, tree(count, fan), 1.5, 1.45), 1.45)));
        }"""  # noqa: E501
    )
    assert min(rooms) > 1


def test_the_slider_really_rewinds(view, visit):
    client = view("empty-cave")
    page = visit(client)
    scrub(page, 30)
    scrub(page, 4)
    assert client.ask("digest") == tw.load("empty-cave").run(4).digest()


def test_an_agent_is_inspected_and_its_false_belief_explained(view, visit):
    page = visit(view("empty-cave"))
    scrub(page, 1)
    page.get_by_role("button", name="ada").click()
    expect(page.locator(".need")).to_contain_text("hunger")
    expect(page.locator(".steps")).to_contain_text("(catch cave)")
    page.locator(".belief.false", has_text="(at fish cave)").click()
    expect(page.locator("#why")).to_contain_text("smell-means-fish")
    page.get_by_role("tab", name="What ada believes").click()
    expect(page.locator("#legend")).to_contain_text("believed, but false")


def test_a_click_on_the_map_chooses_who_is_there(view, visit):
    page = visit(view(tw.loads("(world one) (grid 3 3) (kind k) (agent zed :kind k :at p-1-1)")))
    page.locator("#canvas").hover()
    expect(page.locator("#tip")).to_have_text("zed, k")
    page.locator("#canvas").click()
    expect(page.locator(".identity")).to_contain_text("k at p-1-1")


def test_a_parameter_restarts_the_run_unless_it_is_wrong(view, visit, pond):
    page = visit(view(pond))
    scrub(page, 10)
    enter(page, "[aria-label=start]", "plenty")
    expect(page.locator("#refusal")).to_contain_text("plenty")
    expect(page.get_by_label("start")).to_have_value("3")
    enter(page, "[aria-label=start]", "70")
    expect(page.locator(".chart b")).to_have_text("70")
    expect(page.locator("#tick")).to_have_value("0")


def test_a_seed_is_taken_exactly_as_it_is_typed_or_else_refused(view, visit, pond):
    page = visit(view(pond))
    enter(page, "[aria-label=seed]", "lucky")
    expect(page.locator("#refusal")).to_contain_text("lucky")
    scrub(page, 10)
    enter(page, "[aria-label=seed]", str(2**60 + 1))
    expect(page.locator("#tick")).to_have_value("0")
    expect(page.get_by_label("seed")).to_have_value(str(2**60 + 1))


def test_the_box_takes_commands_and_queries_and_explains_bad_ones(view, visit, pond):
    page = visit(view(pond))
    enter(page, "#command", "(put fihs shore 5)")
    expect(page.locator("#answer")).to_contain_text("did you mean 'fish'")
    enter(page, "#command", "(put fish shore 5)")
    expect(page.locator("#answer")).to_contain_text("Waiting for tick 1")
    scrub(page, 1)
    enter(page, "#command", "? (at fish shore ?n)")
    expect(page.locator("#answer")).to_have_text("?n = 5")


def test_two_tabs_share_the_clock_and_one_may_close(view, visit, pond):
    client = view(pond)
    first, second = visit(client), visit(client)
    first.get_by_role("button", name="hob").click()
    scrub(first, 7)
    expect(second.locator("#tick")).to_have_value("7")
    expect(second.locator(".identity")).to_have_count(0)
    first.close()
    scrub(second, 9)


def test_save_downloads_the_run(view, visit, pond, tmp_path):
    page = visit(view(pond))
    scrub(page, 6)
    with page.expect_download() as download:
        page.get_by_role("link", name="Save").click()
    download.value.save_as(tmp_path / download.value.suggested_filename)
    assert tw.load(tmp_path / "pond-6.tick").metrics() == {"fish": 9}


def test_every_pane_draws_and_a_knob_turns(view, visit):
    client = view("basement")
    page = visit(client)
    scrub(page, 12)
    for tab in page.locator("#panes button").all():
        tab.click()
        expect(tab).to_have_attribute("aria-selected", "true")
    page.get_by_label("rail_gate").fill("77")
    expect(page.locator("#answer")).to_contain_text("rail_gate 77")
    scrub(page, 13)
    assert client.scene(pane="lattice")["picture"]["knobs"]["rail_gate"]["value"] == 77


def test_names_and_emoji_from_a_file_stay_text(view, visit):
    world = tw.loads(
        """; <u>summary</u>
        (world <u>w) (param <u>p 1) ; <u>hint
        (places <u>here) (kind <u>k) (agent <u>a :kind <u>k :at <u>here) (emoji <u>k "<u>e</u>")
        (metric <u>m (count ?a (is ?a <u>k)))"""
    )
    page = visit(view(world))
    page.get_by_role("button", name="<u>a").click()
    expect(page.locator(".face")).to_have_text("<u>e</u>")
    expect(page.locator("#name")).to_have_text("<u>w")
    expect(page.locator("u")).to_have_count(0)
