"""What the browser is told of a game. Of a round that is not over, that is only what the person's seat can see."""

import re
from collections.abc import Sequence
from typing import Any

from chickensim.coaching.review import MARKS, Review, loss_text
from chickensim.faults.fault import Fault
from chickensim.records.record import Record
from chickensim.records.unfinished import NextTurn, first_turns, next_turn
from chickensim.report.scene import scene, scene_from_seat
from chickensim.server.game import PERSON, Game
from chickensim.server.opponents import USUAL_LEVEL, Opponents
from chickensim.store.game_folder import Breakdown
from chickensim.text.escaping import printable, printable_lines
from chickensim.text.wording import counted

Json = dict[str, Any]


def game_state(game: Game, opponents: Opponents) -> Json:
    saved = game.saved
    absent = [saved.files.get(name, name) for name in saved.opponents if not opponents.of_game(saved, name)]
    notices = [
        {"title": printable(f"{bot} was not named when this server was started, so {USUAL_LEVEL} plays for it.")}
        for bot in dict.fromkeys(() if game.is_over else absent)
    ]
    return _board(game.current, game.next, game.names) | {
        "version": game.saved.version,
        "number": game.round_number,
        "roundCount": len(game.current.rules.doubles),
        "sheet": [[record.double, *record.points] for record in game.finished_rounds],
        "score": game.score,
        "isOver": game.is_over,
        "canUndo": game.before_last_choice() is not None,
        "notices": notices + [_breakdown_notice(game, each) for each in game.saved.breakdowns],
    }


def _board(record: Record, turn: NextTurn | None, names: Sequence[str]) -> Json:
    seen = scene_from_seat(record, PERSON) if turn else scene(record, as_played=True)
    # A draw that ends in a pass is shown with that pass.
    own = turn if turn and turn.seat == PERSON and turn.moves else None
    return {
        "round": seen | {"names": list(map(printable, names)), "reader": PERSON},
        "toMove": turn and turn.seat,
        "drew": own.drew if own else [],
        "moves": own.moves if own else [],
    }


def _breakdown_notice(game: Game, breakdown: Breakdown) -> Json:
    name, what, position = game.names[breakdown.seat], breakdown.what, breakdown.position
    if breakdown.round > game.finished_count:
        # An error's message can hold tiles in any spelling, but hardly without digits.
        what, position = re.sub(r"\d+", "#", what), "Its numbers and its hand are shown once this round is over."
    fault = Fault(name, what, breakdown.place, position=position, traceback=breakdown.traceback)
    title = f"{name} broke in round {breakdown.round}, so {USUAL_LEVEL} plays in its place for the rest of the game."
    return {"title": printable(title), "detail": fault_text(fault)}


def fault_text(fault: Fault) -> str:
    place = f" ({fault.place})" if fault.place else ""
    return printable_lines(f"{fault.calls}{fault.bot} {fault.what}{place}\n{fault.position}".rstrip())


def review_summary(review: Review) -> Json:
    """It names no better move, so that the mistakes can still be tried again."""
    (own,), count = review.seats, len(review.mistakes)
    marked = f"{counted(count, 'move') if count else 'No move'} clearly gave up {min(MARKS.values()):g} points or more."
    text = f"{loss_text(own)}. {marked}"
    return {"text": text if own.choices else "you had no choice to make.", "mistakes": count}


def puzzles(game: Game, review: Review, number: int | None) -> list[Json]:
    """The mistakes of one round or of all, worst first, each as the person saw it and without its answer."""
    found = []
    for mistake in (each for each in review.mistakes if number in (None, each.round)):
        record = first_turns(game.rounds[mistake.round - 1], mistake.turn - 1)
        place = {"number": mistake.round, "turn": mistake.turn, "played": mistake.played}
        found.append(_board(record, next_turn(record), game.names) | place)
    return found
