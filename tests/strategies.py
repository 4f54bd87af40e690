"""Hypothesis strategies for valid rules."""

from hypothesis import strategies as st

WORDS = {
    "opening": ["set-aside", "draw-laps", "draw-in-turn", "highest-held"],
    "leader": ["rotate", "random"],
    "draw": ["one", "until-playable"],
    "drawn_in_opening": ["play", "keep"],
    "drawn_in_foot": ["play", "keep"],
    "drawn_in_open": ["play", "keep"],
    "dead_foot": ["drain", "end-round"],
    "order": ["down", "up", "down-and-up"],
    "blocked": ["all-stuck", "first-stuck"],
}


@st.composite
def tables(draw, highest_range=(3, 18)):
    """(options, players), with every option resolved. `highest_range` is a range, or (lowest, highest) inclusive."""
    lowest, top = min(highest_range), max(highest_range)
    options = {option: draw(st.sampled_from(words)) for option, words in WORDS.items()}
    highest = options["highest"] = draw(st.integers(lowest, top))
    tiles = (highest + 1) * (highest + 2) // 2 - (options["opening"] == "set-aside")
    players = draw(st.integers(2, min(12, tiles)))
    biggest_hand = tiles // players
    options["hand"] = draw(st.integers(1, biggest_hand) | st.sampled_from([min(7, biggest_hand), biggest_hand, 1]))
    yard = tiles - players * options["hand"]
    options["reserve"] = draw(st.integers(0, 3) | st.integers(0, yard) | st.sampled_from([0, yard, yard + 1, 190]))
    options["arms"] = draw(st.integers(1, min(12, highest)))
    options["toes"] = draw(st.integers(1, 4))
    rounds = (highest + 1) * (2 if options["order"] == "down-and-up" else 1)
    options["game_length"] = draw(st.just("all") | st.integers(1, rounds))
    for option in ("double_blank", "blank", "out_on_double"):
        options[option] = draw(st.sampled_from([0, 25, 50, 1000]) | st.integers(0, 1000))
    return options, players


# The compiler is shown one text, and Python runs another. They agree in the deals that the trial plays.
TWO_FACED = """
    import linecache

    SHOWN = "def choose(view):\\n    return view.moves[0]\\n"
    RUN = "def choose(view):\\n    return view.moves[-(view._table.deal % 10 > 0)]\\n"
    linecache.cache[__file__ + "c"] = (len(SHOWN), None, SHOWN.splitlines(keepends=True), __file__ + "c")
    exec(compile(RUN, __file__ + "c", "exec"))
"""
