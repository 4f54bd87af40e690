# ruff: noqa: F811  (fixtures are imported, then named as arguments)
"""The pages in a real browser, against a server on loopback."""

import json
import re

import pytest
import referee
from browser import DESKTOP, SMALL_PHONE, chromium  # noqa: F401
from playwright.sync_api import expect
from serving import Server, Table, hurry, visitor

import chickensim
from chickensim.bots import heaviest

AWKWARD = "<img src=x>&'\"{{7}}"
OWN_TURN_OR_END = ".hand:not([hidden]) .fits, .outcome:not([hidden])"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("serve")
    (folder / f"{AWKWARD}.py").write_text("def choose(view):\n    raise ValueError('<b>bold</b>')\n")
    with Server(folder, "--seed", 3, "heaviest", f"{AWKWARD}.py") as started:
        yield started


def begin(page, opponents, rules="texas", length="all", **house_rules):
    page.select_option("[name=rules]", rules)
    page.select_option("[name=players]", str(len(opponents) + 1))
    page.select_option("[name=game_length]", length)
    for seat, name in enumerate(opponents, 1):
        page.get_by_label(re.compile(rf"Opponent in seat {seat}\b")).select_option(name)
    page.click("text=House rules")
    for option, value in house_rules.items():
        page.fill(f"[name={option}]", str(value))
    page.get_by_role("button", name="Deal").dblclick()
    page.wait_for_selector(".board")


def table_of(page, server):
    return Table(server, page.url.removeprefix(server.origin))


def out_of_sight(page, *selectors):
    """Those of these elements that are not wholly on the screen, or the page if it can be scrolled sideways."""
    return page.evaluate(
        """(selectors) => [
            ...selectors.filter((selector) => {
                const { top, bottom, left, right, height } = document.querySelector(selector).getBoundingClientRect();
                return !height || top < 0 || left < 0 || bottom > innerHeight + 1 || right > innerWidth;
            }),
            ...(document.documentElement.scrollWidth > screen.width ? ["the page"] : []),
        ]""",
        selectors,
    )


def play_round(page, play_tile):
    """Gives the number of tiles that it played."""
    count = 0
    while "outcome" not in (found := page.wait_for_selector(OWN_TURN_OR_END)).get_attribute("class"):
        play_tile()
        found.wait_for_element_state("hidden")
        count += 1
    return count


def assert_saved_as_shown(page, table, tiles_played):
    records = [json.loads(line) for line in table.records.read_text().splitlines()]
    for record in records:
        referee.check_record(record)
    assert sum(bool(turn["played"]) for each in records for turn in each["turns"] if not turn["seat"]) == tiles_played
    rows = [text.split("\t") for text in page.locator(".sheet tbody tr").all_inner_texts()]
    assert [list(map(int, row[1:])) for row in rows] == [record["points"] for record in records]
    assert page.locator(".rv-table .rv-tile").count() == 1 + sum(bool(turn["played"]) for turn in records[-1]["turns"])


@pytest.mark.long
def test_a_newcomer_plays_a_whole_game_by_touch_on_a_small_phone(chromium, server):
    with visitor(chromium, server, SMALL_PHONE, touch=True, is_new=True) as page:
        assert "token" not in page.url and out_of_sight(page) == []
        before = len(list(server.games.glob("*.json")))
        begin(page, ["easy", "hard"], "double-six")
        assert len(list(server.games.glob("*.json"))) == before + 1
        told = " ".join(page.inner_text("dialog").split())
        assert "first 4 tiles must match" in told and "except on a foot" in told and "after 7 rounds" in told
        page.get_by_role("button", name="Play", exact=True).tap()
        hurry(page)
        ends_chosen = []

        def tap_a_tile():
            assert out_of_sight(page, ".others", ".story", ".rv-table", ".prompt", ".fits", "#undo") == []
            page.locator(".fits").last.tap()
            if page.locator(".prompt button").count():
                ends_chosen.append(page.locator([".prompt button", ".rv-tappable"][len(ends_chosen) % 2]).last)
                ends_chosen[-1].tap()

        count = play_round(page, tap_a_tile)
        for _ in range(6):
            page.wait_for_timeout(450)  # or it would be the second tap of a double tap
            page.tap("#deal")
            page.wait_for_selector(".outcome", state="hidden")
            count += play_round(page, tap_a_tile)
        table = table_of(page, server)
        assert_saved_as_shown(page, table, count)
        assert len(ends_chosen) > 1
        assert page.inner_text("#winner").endswith(f"the game, with {min(table.state['score'])} points.")
        page.wait_for_selector("#review:has-text('In the whole game')")
        page.tap("#see-review")
        page.wait_for_selector("h1:text('How did you do?')")
        assert out_of_sight(page) == []


@pytest.mark.parametrize(
    ("size", "opponents", "house_rules"),
    [
        (DESKTOP, ["medium"], {}),
        pytest.param(SMALL_PHONE[::-1], ["medium"] * 3, {"highest": 6, "hand": 5, "arms": 4}, marks=pytest.mark.long),
        pytest.param(SMALL_PHONE, ["medium"] * 11, {"highest": 18, "hand": 15, "arms": 8}, marks=pytest.mark.long),
    ],
)
def test_a_game_by_keyboard_alone(chromium, server, size, opponents, house_rules):
    with visitor(chromium, server, size) as page:
        begin(page, opponents, length="1", **house_rules)
        hurry(page)

        def press_keys():
            assert out_of_sight(page, ".rv-table", ".prompt", ":focus") == []
            page.keyboard.press("ArrowLeft")
            page.keyboard.press("Enter")
            if page.locator(".prompt button").count():
                for key in ("Escape", "Enter", "ArrowRight", "Enter"):
                    page.keyboard.press(key)

        count = play_round(page, press_keys)
        assert_saved_as_shown(page, table_of(page, server), count)
        page.keyboard.press("Enter")
        page.wait_for_selector("text=Your games")


@pytest.mark.long
def test_the_pace_a_hint_a_double_tap_undo_a_reload_and_a_second_tab(chromium, server):
    table = server.begin(["medium", "easy"]).to_choice()
    while len({tuple(sorted(move)) for move in table.state["moves"]}) != len(table.state["moves"]):
        table.step()
        table.to_choice()
    turns = len(table.state["round"]["turns"])
    with visitor(chromium, server, DESKTOP) as page:
        page.clock.install()
        page.goto(server.origin + table.path)
        page.clock.pause_at("2099-01-01")
        hand = page.inner_text(".hand")
        page.locator(".tile:not(.fits)").first.click()
        assert "does not fit" in page.inner_text(".prompt")
        page.keyboard.press("h")
        best = page.inner_text(".ranking tbody th")
        assert page.inner_text(".prompt").startswith(f"Play {best}. ")
        assert sorted(page.inner_text(".fits:has(.rv-tick)").strip().split("-")) == sorted(best.split("-"))

        page.dblclick(".fits:has(.rv-tick)")
        expect(page.locator(".story")).to_contain_text(f"You play {best}")
        page.clock.run_for(1000)
        assert len(server.call(table.path)["round"]["turns"]) == turns + 1
        page.clock.run_for(300)
        expect(page.locator(".story")).to_contain_text("medium")
        page.dblclick("#undo")
        expect(page.locator(".hand")).to_have_text(hand, use_inner_text=True)
        page.reload()
        assert page.inner_text(".hand") == hand

        elsewhere = Table(server, table.path)
        elsewhere.step()
        page.locator(".fits").first.click()
        expect(page.locator(".prompt")).to_have_text("medium is next.")
        assert server.call(table.path) == elsewhere.state


@pytest.mark.long
def test_a_mistake_is_set_as_a_puzzle_and_answered_only_after_an_attempt(chromium, server):
    table = server.begin(["medium"], game_length=1).to_end()
    mistakes = chickensim.review(table.records, seat=0, seed=0, jobs=1).mistakes
    assert len(mistakes) > 1

    def attempt(page, move):
        covers, leaves = map(int, move.split("-"))
        assert page.locator(".ranking, .rv-tick").count() == 0
        page.get_by_role("button", name=f"{max(covers, leaves)}-{min(covers, leaves)}, fits").tap()
        if page.locator(".prompt button").count():
            page.tap(f"text=On the {covers}")
        page.wait_for_selector(".ranking")
        assert out_of_sight(page, ".prompt", "#next") == []
        verdict = page.inner_text(".prompt")
        page.click("#next")
        return verdict

    with visitor(chromium, server, SMALL_PHONE, touch=True) as page:
        page.goto(server.origin + table.path)
        page.tap("#again")
        assert attempt(page, mistakes[0].played).startswith(
            f"You played that in the game too: {mistakes[0].played} gives"
        )
        for mistake in mistakes[1:]:
            assert re.match(
                f"(Right|Good): {mistake.better} .* you played {mistake.played}", attempt(page, mistake.better)
            )
        assert f"in {len(mistakes) - 1} of {len(mistakes)} puzzles" in page.inner_text("#done")


def test_a_real_position_takes_two_taps_a_tile_and_one_an_end(chromium, server):
    with visitor(chromium, server, SMALL_PHONE, touch=True) as page:

        def tap(*labels):
            for label in labels:
                page.get_by_role("button", name=label, exact=True).tap()
                assert page.evaluate("scrollY") == 0 or label == "Ask"

        page.tap("text=Ask about a real table")
        tap(*"49", *"64", *"00", *"77", *"12", *"85", *"33", "Ask")
        assert "Enter the open ends" in page.inner_text("#instruction")
        tap("Open ends", *"0445", "Erase", *"916", "Remove 3-3", "Ask")
        expected = chickensim.advise("9-4 6-4 0-0 7-7 2-1 8-5", [0, 4, 4, 9, 1, 6], seed=0, jobs=1)
        assert page.inner_text(".verdict").startswith(f"Play {expected.moves[0].move}")
        assert page.locator(".ranking tbody th").all_inner_texts() == [each.move for each in expected.moves]
        assert out_of_sight(page, ".verdict") == []

        page.reload()
        page.get_by_role("button", name="Double that needs tiles").tap()
        page.wait_for_selector(".keys button")
        page.keyboard.press("8")
        page.get_by_role("button", name="Ask", exact=True).tap()
        assert page.inner_text(".verdict") == "Play 8-5: it is your only move."
        page.get_by_role("button", name="Remove 8-8").click()
        assert page.locator(".verdict").count() == 0


@pytest.mark.long
def test_an_author_sees_a_fault_and_copies_a_position_and_names_stay_text(chromium, server, tmp_path):
    with visitor(chromium, server, DESKTOP) as page:
        begin(page, [AWKWARD, "heaviest"], length="1")
        table = table_of(page, server)
        page.goto(server.origin)
        Table(server, table.path).to_end()
        for path in ("", table.path, f"{table.path}/review"):
            page.goto(server.origin + path)
            assert AWKWARD in page.inner_text("main")
            assert page.locator("img, b").count() == 0
        page.goto(server.origin + table.path)
        assert "line 2, in choose" in page.inner_text(".notice") and "<b>bold</b>" in page.inner_text(".notice")

        page.goto(server.origin)
        (tmp_path / "notes.txt").write_text("no records")
        page.set_input_files("#records", tmp_path / "notes.txt")
        expect(page.locator("#load .problem")).to_contain_text("this is not JSON")
        page.set_input_files("#records", table.records)
        page.get_by_role("button", name="Next choice").click()
        page.context.grant_permissions(["clipboard-read"])
        page.get_by_role("button", name="Copy the code").click()
        view = eval(page.evaluate("navigator.clipboard.readText()"))
        rows = [text.split("\t")[:2] for text in page.locator(".opinions tbody tr").all_inner_texts()]
        assert rows == [["heaviest", str(heaviest.choose(view))], [AWKWARD, "broke"]]
        assert page.locator("img, b").count() == 0


def test_a_wait_and_a_lost_server_are_explained(chromium, server):
    with visitor(chromium, server, DESKTOP) as page:
        held = []
        page.route("**/api/games", lambda route: held.append(route))
        page.get_by_role("button", name="Deal").click()
        expect(page.locator(".waiting")).to_contain_text("compiled the first time")
        held[0].abort()
        expect(page.locator("#new-game .problem")).to_contain_text("Is chickensim serve still running?")
        assert page.inner_text(".waiting") == ""


@pytest.mark.long
def test_a_position_keeps_its_rules_and_may_be_an_opening(chromium, server):
    with visitor(chromium, server, DESKTOP) as page:
        page.goto(f"{server.origin}/ask")
        page.click("#setting summary")
        page.select_option("[name=players]", "3")
        page.fill("[name=arms]", "4")
        page.click("#setting summary")
        page.wait_for_selector("#rules-name:has-text('arms=4')")
        page.keyboard.type("9594622")
        page.click("text=Double that needs tiles")
        assert "Tap the second number of 2-" in page.inner_text("#instruction")
        page.keyboard.type("0")
        page.click("text=Double that needs tiles")
        page.keyboard.type("9")
        page.check("[name=is_opening]")
        page.reload()
        page.wait_for_selector(".keys button")
        page.get_by_role("button", name="Ask", exact=True).click()
        expected = chickensim.advise("9-5 9-4 6-2 2-0", foot=9, double=9, players=3, set={"arms": 4}, seed=0, jobs=1)
        assert page.text_content(".judgement pre") == expected.position

        page.click("#more summary")
        page.fill("[name=hand_sizes]", "3")
        page.keyboard.press("Enter")
        assert page.inner_text(".judgement .problem").startswith("“The others' counts” must hold a size")

        # A later foot takes the opening's place, and is not taken for an opening itself.
        page.fill("[name=toes_left]", "4")
        page.click("text=Double that needs tiles")
        page.keyboard.type("5")
        assert not page.is_checked("[name=is_opening]")
        assert page.input_value("[name=toes_left]") == ""
