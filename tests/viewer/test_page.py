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
        assert "error" not in client.scene()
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
    expect(page.locator(".parameter .error:visible")).to_contain_text("plenty")
    expect(page.get_by_label("start")).to_have_value("3")
    enter(page, "[aria-label=start]", "70")
    expect(page.locator(".chart b")).to_have_text("70")
    expect(page.locator("#tick")).to_have_value("0")


def test_a_seed_is_taken_exactly_as_it_is_typed_or_else_refused(view, visit, pond):
    page = visit(view(pond))
    enter(page, "[aria-label=seed]", "lucky")
    expect(page.locator(".parameter .error:visible")).to_contain_text("lucky")
    scrub(page, 10)
    enter(page, "[aria-label=seed]", str(2**60 + 1))
    expect(page.locator("#tick")).to_have_value("0")
    expect(page.get_by_label("seed")).to_have_value(str(2**60 + 1))


def test_the_box_takes_commands_and_queries_and_explains_bad_ones(view, visit, pond):
    page = visit(view(pond))
    enter(page, "#command", "(put fihs shore 5)")
    expect(page.locator("#answer")).to_contain_text("did you mean 'fish'")
    enter(page, "#command", "(put fish shore 5)")
    expect(page.locator("#waiting")).to_contain_text("Waiting for tick 1")
    scrub(page, 1)
    enter(page, "#command", "? (at fish shore ?n)")
    expect(page.locator("#answer")).to_have_text("At tick 1, (at fish shore ?n)\n?n = 5")
    scrub(page, 0)
    expect(page.locator("#answer")).to_be_empty()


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
    expect(page.locator("#waiting")).to_contain_text("rail_gate 77")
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


def parameters_of(client):
    about = client.scene()["about"]
    return {each["name"]: each["value"] for each in about["parameters"]} | {"seed": about["seed"]}


def test_a_restart_does_not_disturb_what_is_being_typed_in_the_next_box(view, visit, pond):
    client = view(pond)
    page = visit(client)
    scrub(page, 3)
    page.get_by_label("start").select_text()
    page.keyboard.type("11")
    page.keyboard.press("Tab")
    page.keyboard.type("4")
    expect(page.locator("#tick")).to_have_value("0")
    page.keyboard.type("200", delay=150)
    assert parameters_of(client) == {"start": "11", "seed": "1"}
    page.keyboard.press("Enter")
    client.until(lambda _: parameters_of(client) == {"start": "11", "seed": "4200"})
    expect(page.get_by_label("seed")).to_be_focused()


def test_typing_in_the_tick_box_during_play_replaces_the_tick(view, visit):
    client = view(tw.loads("(world endless :ticks 1000000)"))
    page = visit(client)
    page.get_by_label("Play").click()
    page.locator("#tick").focus()
    client.until(lambda frame: frame["tick"] > 15)
    page.keyboard.type("10", delay=150)
    page.keyboard.press("Enter")
    assert client.until(lambda frame: not frame["playing"] and frame["settled"])["tick"] == 10


def test_a_knob_shows_the_worlds_value_and_its_turns_arrive_in_order(view, visit):
    client = view("knot")
    page = visit(client)
    knob = page.get_by_label("vol_share")
    knob.focus()
    for _ in range(15):
        page.keyboard.press("ArrowRight")
    expect(page.locator("#waiting")).to_contain_text("12 commands, and then")
    assert client.scene()["waiting"] == [f"(knobs :vol_share {n})" for n in range(1, 16)]
    scrub(page, 2)
    knob.fill("217")
    expect(page.locator("#waiting")).to_contain_text("217")
    scrub(page, 4)
    expect(knob).to_have_value("217")
    scrub(page, 1)
    expect(knob).to_have_value("15")
    enter(page, "[aria-label=seed]", "5")
    expect(knob).to_have_value("0")


def test_focus_stays_on_a_chip_escape_backs_out_and_a_reload_remembers(view, visit):
    page = visit(view("empty-cave"))
    page.get_by_role("button", name="ada").press("Enter")
    expect(page.locator("#cast .chosen")).to_be_focused()
    page.get_by_label("Step", exact=True).click()
    page.locator(".belief.false").first.click()
    expect(page.locator("#question")).not_to_have_value("")
    page.keyboard.press("Escape")
    expect(page.locator("#why")).to_contain_text("it pursues hunger")
    page.reload()
    expect(page.locator(".identity")).to_contain_text("ada")
    page.get_by_label("Step", exact=True).click()
    page.keyboard.press("Space")
    expect(page.get_by_label("Pause")).to_be_visible()


def test_a_drag_applies_a_tool_to_the_cells_that_it_suits(view, visit):
    world = tw.loads("""(world wood) (grid 4 4) (predicate tree (place)) (predicate marked (place))
        (tiles :rows ("T..T" ".T.." "T..." "...T") :legend ("T" (tree ?p)))
        (tool fell :if ((tree ?p)) :does ((assert (marked ?p))))""")
    client = view(world)
    page = visit(client)
    page.get_by_role("button", name="fell").click()
    box = page.locator("#canvas").bounding_box()
    page.mouse.move(box["x"] + 2, box["y"] + 2)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2 - 9, box["y"] + box["height"] / 2 - 9, steps=3)
    page.mouse.up()
    expect(page.locator("#waiting")).to_contain_text("marked")
    scrub(page, 1)
    assert client.ask("query", text="(marked ?p)") == [{"?p": "p-0-0"}, {"?p": "p-1-1"}]
    expect(page.locator("#legend")).to_contain_text("marked")


def test_agents_without_minds_are_coloured_counted_and_explained_by_their_values(view, visit):
    world = tw.loads("""(world w) (space 10 10) (kind k) (agents 30 :kind k) (agent zed :kind k)
        (attribute age (agent) :start (uniform 0 5)) (attribute wealth (agent) :start 7)
        (attribute scent (place) :start 2)""")
    page = visit(view(world))
    expect(page.locator("#histogram")).to_contain_text("age")
    expect(page.locator("#legend")).to_contain_text("scent")
    page.get_by_text("Style").click()
    page.get_by_label("Colour").select_option("wealth")
    expect(page.locator("#histogram")).to_contain_text("wealth")
    expect(page.locator("#histogram i")).to_have_attribute("title", re.compile(": 31$"))
    page.get_by_role("button", name="zed").click()
    page.locator(".value", has_text="wealth").click()
    expect(page.locator("#why")).to_contain_text("(wealth zed)")


def test_a_bar_of_the_histogram_has_the_colour_of_its_agents_on_the_map(view, visit):
    world = tw.loads("""(world w) (grid 1 1) (kind k) (agent zed :kind k)
        (attribute group (agent) :min 0 :max 1 :start 1)""")
    page = visit(view(world))
    expect(page.locator("#legend")).to_contain_text("group: 0")
    page.wait_for_function(
        """() => {
          const canvas = document.getElementById("canvas");
          const [r, g, b] = canvas.getContext("2d").getImageData(canvas.width / 2, canvas.height / 2 - 12, 1, 1).data;
          return getComputedStyle(document.querySelector("#histogram i:last-child")).backgroundColor === `rgb(${r}, ${g}, ${b})`;
        }"""  # noqa: E501
    )


def test_a_player_takes_a_tool_by_key_and_the_map_keeps_still(view, visit):
    world = tw.loads("""(world w) (grid 3 3) (predicate marked (place))
        (tool mark :does ((assert (marked ?p))))""")
    page = visit(view(world))
    page.keyboard.press("1")
    expect(page.get_by_role("button", name="mark")).to_have_attribute("aria-pressed", "true")
    before = page.locator("#canvas").bounding_box()
    page.locator("#canvas").click()
    expect(page.locator("#waiting")).to_contain_text("(marked p-1-1)")
    assert page.locator("#canvas").bounding_box() == before
    scrub(page, 1)
    expect(page.locator("#legend")).to_contain_text("marked")
    assert page.locator("#canvas").bounding_box() == before


def test_a_scene_that_lies_across_the_seam_of_a_torus_is_taken_as_one(view, visit, pond):
    arcs = visit(view(pond)).evaluate(
        """async () => {
          const { arcOf } = await import("./lattice.js");
          return [arcOf([3, 1020, 0, 9], 1024), arcOf([40, 10, 25], 1024), arcOf([7], 1024)];
        }"""
    )
    assert [(arc["start"], arc["extent"]) for arc in arcs] == [(1020, 13), (10, 30), (7, 0)]
