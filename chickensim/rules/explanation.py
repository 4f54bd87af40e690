"""The presets and the options explained in words, as `chickensim rules` prints them."""

import textwrap
from typing import Any

from chickensim.rules.loading import DEFAULT_PRESET, PRESETS, preset_file
from chickensim.rules.options import CHOICES, FEWEST_PLAYERS, MOST_PLAYERS
from chickensim.rules.resolved import Rules
from chickensim.rules.spelling import can_seat
from chickensim.text.wording import counted

_WIDTH = 100

_NUMBER_MEANINGS = {
    "highest": "The highest number in the set.",
    "hand": "Tiles dealt to each seat.",
    "arms": "Tiles that must cover the opening double before any other play.",
    "toes": "Tiles that must cover each later double before any other play.",
    "reserve": "Tiles that stay in the yard: a turn never draws them.",
    "double_blank": "Points for being left with 0-0.",
    "blank": "Points for the blank half of any other tile.",
    "out_on_double": "Points for going out with a double.",
    "game_length": "Rounds in a game: all those that order gives, or only the first so many.",
}
_WORD_MEANINGS = {
    "set-aside": "The opening double is laid before the deal, and the leader plays first.",
    "draw-laps": "All seats draw, a whole lap at a time, until one can lay the opening double.",
    "draw-in-turn": "Seats draw in turn, and stop as soon as one can lay the opening double.",
    "highest-held": "The highest double in any hand opens. If there is none, all seats draw laps.",
    "rotate": "A random seat leads the first round, and then the lead moves one seat on.",
    "random": "A random seat leads each round.",
    "one": "A seat with no move draws one tile.",
    "until-playable": "A seat with no move draws until a tile fits or none may be drawn.",
    "play": "A tile drawn {phase} is played at once if it fits.",
    "keep": "A tile drawn {phase} waits for a later turn, even if it fits.",
    "drain": "A foot that can never be finished holds up play while the yard is drawn.",
    "end-round": "A foot that can never be finished blocks the round at once.",
    "down": "A game has a round for each double, from the highest down to 0-0.",
    "up": "A game has a round for each double, from 0-0 up to the highest.",
    "down-and-up": "A game has two rounds for each double: down to 0-0, then up from 0-0.",
    "all-stuck": "A round is blocked when nothing may be drawn and no seat has a move.",
    "first-stuck": "A round is blocked as soon as a seat begins its turn with no move and nothing to draw.",
}
# Where the double is dealt, the leader does not play first. Under `highest-held`, no round has a double of its own.
_ONLY_THE_DRAWING = " The leader only begins any drawing for the double. The seat after its holder plays first."
_WITH_NO_SET_DOUBLES = "A game has {} rounds as the set has doubles. The deal decides which double opens each."
_PHASES = {"drawn_in_opening": "during the opening", "drawn_in_foot": "during a foot", "drawn_in_open": "in open play"}


def describe_presets() -> list[dict[str, Any]]:
    """Each preset's name, description, and the numbers of players that it seats."""
    return [
        {
            "name": name,
            "description": preset_file(name).text.partition("\n")[0].removeprefix("# "),
            "players": [players for players in range(FEWEST_PLAYERS, MOST_PLAYERS + 1) if can_seat(name, players)],
        }
        for name in PRESETS
    ]


def list_presets() -> str:
    """The presets as a table of text, with a line for each."""
    lines = [f"{'preset':<12}{'players':<9}description"]
    for preset in describe_presets():
        players = f"{preset['players'][0]} to {preset['players'][-1]}"
        lines.append(f"{preset['name']:<12}{players:<9}{preset['description']}")
    hint = f"The default is {DEFAULT_PRESET}. 'chickensim rules NAME' explains every option of a preset or a file."
    return "\n".join([*lines, "", hint])


def explain(rules: Rules, title: str) -> str:
    """A table of text that gives every option's value, what it means, and what else it could be."""
    rounds = counted(len(rules.doubles), "round")
    lines = [f"{title}, for {rules.players} players: {rules.tile_count} tiles, {rounds} a game", ""]
    for option, value in rules.options().items():
        lead = f"{option:<18}{value:<16}"
        lines += textwrap.wrap(
            _meaning(rules, option, value),
            _WIDTH,
            initial_indent=lead,
            subsequent_indent=" " * len(lead),
            break_on_hyphens=False,
        )
    return "\n".join([*lines, "", "Change an option with --set KEY=VALUE, or in a rules file."])


def _meaning(rules: Rules, option: str, value: int | str) -> str:
    if option not in CHOICES:
        return _NUMBER_MEANINGS[option]
    meaning = _WORD_MEANINGS[str(value)].format(phase=_PHASES.get(option))
    if option == "order" and rules.opening == "highest-held":
        meaning = _WITH_NO_SET_DOUBLES.format("twice as many" if rules.order == "down-and-up" else "as many")
    if option == "order" and rules.game_length != "all":
        meaning += f" game_length cuts that to {len(rules.doubles)}."
    if option == "leader" and rules.opening != "set-aside":
        meaning += _ONLY_THE_DRAWING
    return f"{meaning} (Or: {', '.join(word for word in CHOICES[option] if word != value)}.)"
