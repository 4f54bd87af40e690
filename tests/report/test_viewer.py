# ruff: noqa: F811  (fixtures are imported, then named as arguments)
import cmath
import itertools
import json
import math
import random
import re

import pytest
import referee
from browser import DESKTOP, PHONE, SMALL_PHONE, chromium, open_page, out_of_sight  # noqa: F401

from chickensim.coaching.recorded import choices_in
from chickensim.coaching.review import Mistake
from chickensim.records.reading import parse_record
from chickensim.report import layout
from chickensim.report.scene import scene
from chickensim.report.viewer import ShownRound, viewer_fragment, viewer_page

TEXAS = {
    "highest": 9,
    "hand": 7,
    "opening": "set-aside",
    "leader": "rotate",
    "arms": 6,
    "toes": 3,
    "reserve": 0,
    "draw": "one",
    "drawn_in_opening": "play",
    "drawn_in_foot": "play",
    "drawn_in_open": "play",
    "double_blank": 50,
    "blank": 0,
    "dead_foot": "drain",
    "out_on_double": 0,
    "order": "down",
}
NAMES = ["ann", "bob", "cy", "di", "ed", "flo", "gus", "hal"]
REVIEW_TITLE = "Round 12 (game 2): 10 marked moves"
LONG_TITLE = "kitchen_table at its worst: a margin of -105.3 from seat 2 (deal 1,032, round 10)"
AWKWARD = '</script><b>"it\'s" &amp; {{ 1 }} <!--<script> é🐔'


def random_record(seed, players=4, **changes):
    options = TEXAS | changes
    rng = random.Random(seed)
    tiles = referee.whole_set(options["highest"])
    rng.shuffle(tiles)
    start = referee.set_up(options, players, rng.randint(0, options["highest"]), 0, tiles)
    return referee.Round(options, *start).play_out(lambda round_: rng.choice(round_.moves())).record()


def shown(record, title="A round"):
    return ShownRound(title, NAMES[: len(record["hands"])], parse_record(record))


def short_record():
    """Seat 0 goes out on a double; seat 1 draws twice, and can play only the first time."""
    turns = [(0, [], "3-1"), (1, ["3-2"], "3-2"), (0, [], "1-0"), (1, ["1-1"], None), (0, [], "2-2")]
    return {
        "format": 1,
        "rules": TEXAS | {"highest": 4, "arms": 2},
        "double": 3,
        "hands": [["3-1", "1-0", "2-2"], ["4-4", "4-1"]],
        "yard": ["3-2", "1-1", "0-0"],
        "first": 0,
        "turns": [{"seat": seat, "drew": drew, "played": played} for seat, drew, played in turns],
        "end": "out",
        "points": [0, 15],
    }


def polygons(drawn):
    """The corners of every slot, from the rounded figures that the page is given."""
    doubles = {0} | {turn[2] for turn in drawn["turns"] if len(turn) > 2 and turn[3] == turn[4]}
    return [
        [
            complex(x, y) + corner * cmath.rect(1, math.radians(degrees + 90 * (index in doubles)))
            for corner in (1 + 0.5j, -1 + 0.5j, -1 - 0.5j, 1 - 0.5j)
        ]
        for index, (x, y, degrees, _) in enumerate(drawn["slots"])
    ]


def edges(polygon):
    return zip(polygon, polygon[1:] + polygon[:1], strict=True)


def intersection(polygon, other):
    """What is left of one convex polygon once it is clipped by each side of another."""
    for start, end in edges(other):
        kept = []
        for here, there in edges(polygon):
            inside, next_inside = (((point - start) / (end - start)).imag for point in (here, there))
            if inside >= 0:
                kept.append(here)
            if inside * next_inside < 0:
                kept.append(here + (there - here) * inside / (inside - next_inside))
        polygon = kept
    return polygon


def overlaps(shapes):
    centres = [sum(shape) / 4 for shape in shapes]
    return [
        (one, other)
        for one, other in itertools.combinations(range(len(shapes)), 2)
        if abs(centres[one] - centres[other]) < 2.3 and intersection(shapes[one], shapes[other])
    ]


def distance(polygon, other):
    def to_edge(point, start, end):
        along = min(1, max(0, ((point - start) / (end - start)).real))
        return abs(point - start - along * (end - start))

    pairs = ((polygon, other), (other, polygon))
    return min(to_edge(point, *edge) for points, sides in pairs for point in points for edge in edges(sides))


@pytest.mark.parametrize(
    ("slot", "expected"), [([2.01, 0, 0, 0], []), ([1.49, 0, 0, 0], [(0, 1)]), ([0, 0, 0, 0], [(0, 1)])]
)
def test_the_overlap_check_finds_overlaps(slot, expected):
    assert overlaps(polygons({"slots": [[0, 0, 0, -1], slot], "turns": []})) == expected


@pytest.mark.parametrize(
    ("rounds", "players", "changes"),
    [
        (80, 4, {}),
        (40, 2, {"hand": 21, "arms": 2, "reserve": 2}),
        (40, 3, {"highest": 6, "hand": 5, "arms": 4, "opening": "draw-laps"}),
        (25, 6, {"highest": 12, "hand": 12, "arms": 8}),
        (15, 4, {"highest": 12, "hand": 20, "arms": 3, "toes": 4}),
        (4, 8, {"highest": 18, "hand": 22, "arms": 8}),
        (4, 8, {"highest": 18, "hand": 23, "arms": 8, "toes": 4}),
        (3, 4, {"highest": 18, "hand": 45, "arms": 1, "toes": 2}),
    ],
)
def test_no_tiles_overlap(rounds, players, changes):
    for seed in range(rounds):
        assert overlaps(polygons(scene(parse_record(random_record(seed, players, **changes))))) == [], seed


@pytest.mark.parametrize("arms", range(1, 9))
def test_no_tiles_overlap_with_any_arms_and_toes(arms):
    for toes in range(1, 5):
        assert overlaps(polygons(scene(parse_record(random_record(toes, hand=13, arms=arms, toes=toes))))) == [], toes


def test_no_tiles_overlap_when_ends_are_walled_in():
    slots = [layout.Slot(-1, True)] + [layout.Slot(0, False)] * 8
    ends = list(range(1, 9))
    for _ in range(30):
        double = len(slots)
        slots += [layout.Slot(ends.pop(0), True)] + [layout.Slot(double, False)] * 4
        ends += range(double + 1, double + 5)
    poses = layout.lay_out(slots, arms=8, toes=4)
    drawn = {
        "slots": [[centre.real, centre.imag, math.degrees(cmath.phase(heading)), 0] for centre, heading in poses],
        "turns": [[0, [], index, 0, 0] for index, slot in enumerate(slots) if slot.is_double],
    }
    assert overlaps(polygons(drawn)) == []


@pytest.mark.parametrize("arms", range(9, 13))
def test_no_tiles_overlap_at_a_large_table(arms):
    assert overlaps(polygons(scene(parse_record(random_record(arms, arms, highest=12, arms=arms))))) == []


def test_tiles_lie_against_the_ones_they_cover():
    gaps = []
    for seed in range(40):
        drawn = scene(parse_record(random_record(seed)))
        shapes = polygons(drawn)
        gaps += [distance(shapes[index], shapes[slot[3]]) for index, slot in enumerate(drawn["slots"]) if index]
    assert len(gaps) > 1000
    assert sum(gap > 0.5 for gap in gaps) <= len(gaps) / 200


READ_PAGE = """() => {
    const all = (selector, within = document) => [...within.querySelectorAll(selector)];
    const text = (name) => document.querySelector(`.rv-${name}`).textContent;
    const pips = (tile) => all(".rv-pips", tile).map((half) => half.getAttribute("d").split("M").length - 1);
    const half = (tile, x) => {
        const point = new DOMPoint(x, 0).matrixTransform(tile.transform.baseVal.consolidate().matrix);
        return [point.x, point.y];
    };
    return {
        table: all(".rv-table .rv-tile").map(pips),
        halves: all(".rv-table .rv-tile").map((tile) => [half(tile, -0.5), half(tile, 0.5)]),
        joints: all(".rv-joint").map((joint) => joint.getAttribute("d").match(/[^ML,]+/g).map(Number)),
        last: all(".rv-last").map(pips),
        hands: all(".rv-seats .rv-hand").map((hand) => all(".rv-tile", hand).map(pips)),
        owed: all(".rv-owed").length,
        ends: all(".rv-end").length,
        scores: all(".rv-seats .rv-score").map((score) => parseInt(score.textContent)),
        yard: text("yard"),
        wanted: text("wanted"),
    };
}"""


def read_steps(page, count):
    """What the page shows now and after each press of the right arrow, in one call since calls are slow."""
    script = f"""(length) => JSON.stringify(Array.from({{ length }}, () => {{
        const seen = ({READ_PAGE})();
        document.body.dispatchEvent(new KeyboardEvent("keydown", {{ key: "ArrowRight", bubbles: true }}));
        return seen;
    }}))"""
    return json.loads(page.evaluate(script, count))


@pytest.mark.parametrize("changes", [{}, {"highest": 6, "hand": 4, "draw": "until-playable", "toes": 2, "arms": 3}])
def test_every_step_shows_what_the_referee_sees(open_page, changes):
    record = random_record(1, **changes)
    page = open_page(viewer_page([shown(record)]))
    round_ = referee.Round(record["rules"], *referee.check_record(record).start)
    turns = [None, *record["turns"]]
    for turn, seen in zip(turns, read_steps(page, len(turns)), strict=True):
        if turn:
            round_.draw()
            round_.play(turn["played"] and referee.read_move(turn["played"]))
        assert [referee.tile_of(tile) for tile in seen["table"]] == round_.played
        assert [referee.tile_of(tile) for tile in seen["last"]] == round_.played[-1:]
        assert [sorted(map(tuple, hand)) for hand in seen["hands"]] == [sorted(hand) for hand in round_.hands]
        assert seen["yard"] == f"Yard: {len(round_.yard)}"
        assert seen["scores"] == (round_.points() if round_.end else [])
        if round_.end:
            assert (seen["owed"], seen["ends"], seen["wanted"]) == (0, 0, "The round is over")
            continue
        assert (seen["owed"], seen["ends"]) == (round_.toes_left, 0 if round_.toes_left else len(round_.ends))
        wanted = [round_.foot, round_.foot, round_.toes_left] if round_.toes_left else round_.wanted()
        assert [int(number) for number in re.findall(r"\d+", seen["wanted"])] == wanted


def test_joined_halves_show_the_same_pips_from_0_to_18(open_page):
    record = random_record(0, 8, highest=18, hand=22, arms=8)
    page = open_page(viewer_fragment([shown(record)]))
    page.keyboard.press("End")
    [seen] = read_steps(page, 1)
    moves = [list(referee.read_move(turn["played"])) for turn in record["turns"] if turn["played"]]
    assert seen["table"][1:] == moves
    halves = [
        (complex(*centre), pips)
        for centres, tile in zip(seen["halves"], seen["table"], strict=True)
        for centre, pips in zip(centres, tile, strict=True)
    ]
    assert {pips for _, pips in halves} == set(range(19))
    for (covers, _), joint in zip(moves, seen["joints"], strict=True):
        for end in complex(*joint[:2]), complex(*joint[2:]):
            away, pips = min((abs(centre - end), pips) for centre, pips in halves)
            assert away < 0.7
            assert pips == covers


def test_the_turns_are_told_in_sentences(open_page):
    page = open_page(viewer_page([shown(short_record())]))
    told = []
    for _ in range(6):
        told.append(page.inner_text(".rv-story").strip())
        page.get_by_label("Next turn").dispatch_event("click")
    assert told == [
        "The round opens with 3-3. ann plays first.",
        "ann plays 3-1.",
        "bob draws 3-2 and plays 3-2, finishing the opening.",
        "ann plays 1-0.",
        "bob draws 1-1 and passes.",
        "ann plays 2-2. ann goes out.",
    ]


def test_a_round_without_turns_and_a_shared_win(open_page):
    record = short_record() | {"hands": [["4-1"], ["4-1"]], "yard": [], "turns": [], "end": "blocked", "points": [5, 5]}
    page = open_page(viewer_page([ShownRound("Stuck", ["twin", "twin"], parse_record(record))]))
    expected = "The round is blocked: twin (seat 0) and twin (seat 1) share the win with 5 points."
    assert page.inner_text(".rv-result") == expected


def test_keys_buttons_slider_and_selector(open_page):
    other = random_record(2)
    page = open_page(viewer_page([shown(short_record(), "Short"), shown(other, "Long")]))
    for act, expected in [
        (lambda: page.keyboard.press("ArrowLeft"), "0 / 5"),
        (lambda: page.get_by_label("Last turn").click(), "5 / 5"),
        (lambda: page.keyboard.press("ArrowRight"), "5 / 5"),
        (lambda: page.get_by_label("Previous turn").click(), "4 / 5"),
        (lambda: page.locator(".rv-slider").fill("2"), "2 / 5"),
        (lambda: page.locator(".rv-slider").press("ArrowRight"), "3 / 5"),
        (lambda: page.keyboard.press("Home"), "0 / 5"),
        (lambda: page.select_option("select", label="Long"), f"0 / {len(other['turns'])}"),
    ]:
        act()
        assert page.inner_text(".rv-count") == expected


def cropped(page, selector):
    return page.locator(selector).evaluate_all("""(tiles) => {
        const frame = document.querySelector(".rv-table").getBoundingClientRect();
        return tiles.map((tile) => tile.getBoundingClientRect()).filter((box) =>
            box.left < frame.left || box.right > frame.right || box.top < frame.top || box.bottom > frame.bottom
        ).length;
    }""")


def mistake(turn, played, better, why=(), round=1, seat=0, loss=6.14):
    estimate = {"mean": loss, "low": loss - 0.5, "high": loss + 0.5}
    return Mistake(round, turn, seat, played, better, estimate, "bad", list(why), "")


def labels(page, selector):
    return page.locator(selector).evaluate_all("(tiles) => tiles.map((tile) => tile.getAttribute('aria-label'))")


def test_a_mark_shows_the_position_before_the_move_and_a_reload_keeps_the_place(open_page):
    marked = ShownRound("Marked", NAMES[:2], parse_record(short_record()), [mistake(3, "1-0", "2-2", [AWKWARD])])
    page = open_page(viewer_page([shown(random_record(2)), marked]))
    assert "0-0 scores 50" in page.inner_text(".rv-scoring")
    page.select_option("select", label="Marked")
    page.get_by_text("Turn 3: bad").click()
    page.reload()
    assert page.inner_text(".rv-count") == "2 / 5"
    assert page.inner_text(".rv-sentence").endswith("finishing the opening. Now ann is to play.")
    assert page.inner_text(".rv-advice") == "Bad: play 2-2, not 1-0."
    assert page.inner_text(".rv-reason") == f"1-0 gives up 6.1 ± 0.5 points against 2-2. {AWKWARD}"
    assert labels(page, ".rv-seats svg:has(.rv-tick)") == ["2-2, the better tile"]
    assert labels(page, ".rv-seats svg:has(.rv-cross)") == ["1-0, played"]
    assert page.locator(".rv-table .rv-tick").count() == 1
    page.keyboard.press("ArrowRight")
    assert page.inner_text(".rv-story").strip() == "ann plays 1-0."
    assert page.locator(".rv-badge").count() == 0


def test_every_choice_can_be_marked_and_shows_what_its_seat_saw(open_page):
    record = parse_record(random_record(9, 2))
    seen, mistakes = [], []
    for turn, view, played in choices_in(record):
        better = next(move for move in view.moves if move != played)
        mistakes.append(mistake(turn, str(played), str(better)))
        seen.append((view.seat, [view.hand_size(0), view.hand_size(1)], view.yard_size, better, played))
    assert any(record.turns[each.turn - 1].drew for each in mistakes)
    page = open_page(viewer_page([ShownRound("Marked", NAMES[:2], record, mistakes)]), SMALL_PHONE)
    for button, (seat, sizes, yard, better, played) in zip(page.locator(".rv-marks button").all(), seen, strict=True):
        button.dispatch_event("click")
        assert page.inner_text(".rv-near .rv-name") == NAMES[seat]
        assert page.locator(".rv-sizes strong").all_inner_texts() == list(map(str, sizes))
        assert page.inner_text(".rv-yard") == f"Yard: {yard}"
        assert labels(page, ".rv-near .rv-better") == [f"{better.tile}, the better tile"]
        instead = f" on the {better.covers}, not on the {played.covers}" if better.tile == played.tile else ", not"
        assert page.inner_text(".rv-advice").startswith(f"Bad: play {better}{instead}")


@pytest.mark.long
@pytest.mark.parametrize(
    ("players", "changes"), [(4, {}), (8, {"highest": 18, "hand": 22, "arms": 8}), (12, {"highest": 12})]
)
@pytest.mark.parametrize("title", [REVIEW_TITLE, LONG_TITLE], ids=["review", "report"])
def test_the_verdict_the_hand_and_the_controls_fit_a_phone_all_through_a_round(open_page, players, changes, title):
    record = parse_record(random_record(0, players, **changes))
    why = ["Lay a double when you can.", "Keep your last tile of a number while its double is unseen."]
    marks = [mistake(turn, str(played), str(view.moves[0]), why) for turn, view, played in choices_in(record)]
    marks = marks[::2] if title == REVIEW_TITLE else []
    names = [f"kitchen_table_{seat}" for seat in range(players)]
    page = open_page(viewer_page([ShownRound(title, names, record, marks)] * 2), SMALL_PHONE)
    for _ in range(0, len(record.turns) + 7, 7):
        assert out_of_sight(page) == []
        page.get_by_label("Next turn").evaluate("(next) => { for (let i = 0; i < 7; i++) next.click(); }")
    assert page.inner_text(".rv-result")
    assert page.inner_text(".rv-whole-title") == ("" if title == REVIEW_TITLE else title)
    assert "pan-y" in page.locator(".rv-table").evaluate("table => getComputedStyle(table).touchAction")


@pytest.mark.parametrize("size", [DESKTOP, SMALL_PHONE])
@pytest.mark.parametrize("presses", [["Zoom out"], ["Zoom in", "Zoom out"]])
def test_zooming_out_at_the_deal_does_not_crop_the_end(open_page, size, presses):
    page = open_page(viewer_page([shown(random_record(0))]), size)
    for label in [*presses, "Last turn"]:
        page.get_by_label(label).click()
    assert cropped(page, ".rv-table .rv-tile") == 0


def test_the_seats_show_their_totals_in_the_game(open_page):
    page = open_page(viewer_page([shown(short_record() | {"round": 2, "totals": [40, 7]})]))
    assert page.locator(".rv-seats .rv-total").all_inner_texts() == ["total 40", "total 7"]
    page.keyboard.press("End")
    assert page.locator(".rv-seats .rv-total").all_inner_texts() == ["total 40", "total 22"]


def test_names_and_titles_stay_text(open_page):
    round_ = ShownRound(AWKWARD, [AWKWARD, "bob"], parse_record(short_record()))
    page = open_page(viewer_page([round_]))
    assert page.title() == page.inner_text(".rv-title") == AWKWARD
    assert page.locator(".rv-seats .rv-name").all_inner_texts() == [AWKWARD, "bob"]
    assert page.inner_text(".rv-sentence").endswith(f"{AWKWARD} plays first.")
    assert page.locator("b, select").count() == 0


def test_fragments_share_a_page_and_take_colours(open_page):
    awkward = ShownRound(AWKWARD, [AWKWARD, "bob"], parse_record(short_record()))
    fragments = viewer_fragment([awkward] * 2, {AWKWARD: "#010203"}) + viewer_fragment([shown(short_record())])
    page = open_page(f"<!doctype html><meta charset=utf-8>{fragments}")
    assert page.locator("option").all_text_contents() == [AWKWARD] * 2
    assert page.locator("b").count() == 0
    assert (
        page.locator(".rv-seats .rv-seat").first.evaluate("seat => getComputedStyle(seat).borderLeftColor")
        == "rgb(1, 2, 3)"
    )
    page.locator(".round-viewer").last.press("ArrowRight")
    assert page.locator(".rv-count").all_inner_texts() == ["0 / 5", "1 / 5"]


def test_a_phone_follows_the_last_tile_and_can_pan_and_zoom(open_page):
    record = random_record(0, 8, highest=18, hand=22, arms=8)
    page = open_page(viewer_page([ShownRound("x" * 200, ["y" * 200] * 8, parse_record(record))] * 2), PHONE)
    page.get_by_label("Last turn").click()
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE[0]
    assert cropped(page, ".rv-last") == 0 < cropped(page, ".rv-table .rv-tile")
    before = page.get_attribute(".rv-table", "viewBox")
    page.drag_and_drop(
        ".rv-table", ".rv-table", source_position={"x": 100, "y": 120}, target_position={"x": 160, "y": 60}
    )
    assert page.get_attribute(".rv-table", "viewBox") != before
    page.get_by_text("Whole table").click()
    assert cropped(page, ".rv-table .rv-tile") == 0
    page.get_by_label("Zoom in").click()
    assert cropped(page, ".rv-last") == 0 < cropped(page, ".rv-table .rv-tile")


def test_the_browser_fixture_notices_errors_and_requests(open_page):
    open_page("<script>console.error('logged'); throw Error('thrown')</script><img src=absent.png>")
    assert {"logged", "thrown"} <= set(open_page.errors)
    assert any(error.startswith("requested") and error.endswith("absent.png") for error in open_page.errors)
    open_page.errors.clear()


def test_sixty_rounds_are_small():
    assert len(viewer_fragment([shown(random_record(seed)) for seed in range(60)])) < 150_000
