"""What the judge and the bots make of a position, as the pages show it."""

from collections.abc import Sequence

from chickensim.bot.position_text import position_text
from chickensim.bot.view import View
from chickensim.coaching.advise import Ranking
from chickensim.coaching.judge import Judge
from chickensim.coaching.positions.position_call import position_arguments, position_call
from chickensim.coaching.positions.typed_position import position
from chickensim.coaching.ranking import RankedMove, key_text, moves_ranked_at, verdicts_on
from chickensim.errors import InputError
from chickensim.faults.fault import FaultError
from chickensim.players.questions import Question, question_for
from chickensim.records.record import Record
from chickensim.records.unfinished import next_turn
from chickensim.server.opponents import LEVELS, Opponents, questions_in
from chickensim.server.payloads import Json, fault_text
from chickensim.text.escaping import printable, printable_lines


def ranking_at(judge: Judge, record: Record) -> Json:
    """Of the choice at which the record stops."""
    turn = next_turn(record)
    if not (turn and turn.view):
        raise InputError("There is no choice of moves at that turn.")
    return _ranking(*moves_ranked_at(judge, turn.view))


def advice(ranking: Ranking) -> Json:
    """`advise`'s answer."""
    told = {"position": ranking.position, "turnsOn": ranking.turns_on}
    if len(ranking.moves) > 1:
        return _ranking(ranking.moves, ranking.exact) | told
    if ranking.moves:
        return {"verdict": f"{_instruction(ranking.moves)}: it is your only move.", **told}
    return {"verdict": "No tile fits, so you draw if you can, and otherwise pass.", **told}


def _ranking(moves: Sequence[RankedMove], is_exact: bool) -> Json:
    verdicts = verdicts_on(moves, is_exact)
    rows = [
        {"move": each.move, "loss": loss, "points": each.loss["mean"], "isWorse": each.is_worse, "why": why}
        for each, (loss, why) in zip(moves, verdicts, strict=True)
    ]
    reason = _reason(moves, [loss for loss, _ in verdicts], is_exact)
    return {"verdict": f"{_instruction(moves)}. {reason}", "moves": rows, "key": key_text(is_exact)}


def _reason(moves: Sequence[RankedMove], losses: Sequence[str], is_exact: bool) -> str:
    """It is given against the nearest move that is clearly worse, and by choice one that breaks a rule of thumb."""
    worse = [(each, loss) for each, loss in zip(moves, losses, strict=True) if each.is_worse]
    if not worse:
        return "No other move is clearly worse."
    rival, loss = min(worse, key=lambda pair: not pair[0].why)
    why = rival.why[0] if rival.why else "It does better when the round is played out."
    close = [each.move for each in moves[1:] if not each.is_worse]
    ties = f" {' or '.join(close)} {'is' if is_exact else 'may be'} as good." if close else ""
    return f"It is {loss} points better than {rival.move}. {why}{ties}"


def _instruction(moves: Sequence[RankedMove]) -> str:
    """Such as `Play 9-4`. It names the end if that tile fits two."""
    covers, leaves = moves[0].move.split("-")
    fits_two = any(each.move == f"{leaves}-{covers}" for each in moves[1:])
    return f"Play {moves[0].move}" + f" on the {covers}" * fits_two


def inspection(judge: Judge, opponents: Opponents, rounds: Sequence[Record]) -> Json:
    """For a bot's author, the turn at which these rounds of one game stop."""
    turn = next_turn(rounds[-1])
    if turn is None:
        return {"title": "The round is over."}
    place = f"Turn {len(rounds[-1].turns) + 1}: seat {turn.seat}"
    if turn.view is None:
        return {"title": f"{place} has no choice to make, so no bot is asked."}
    in_game = questions_in(rounds, turn.seat)
    in_call = [question_for(position(**position_arguments(turn.view))._table, 0)]
    return {
        "title": f"{place} has a choice.",
        "position": position_text(turn.view),
        "bots": [_opinion(opponents, name, turn.view, in_game, in_call) for name in opponents.named or LEVELS],
        "ranking": ranking_at(judge, rounds[-1]),
        "call": position_call(turn.view),
    }


def _opinion(opponents: Opponents, name: str, view: View, in_game: list[Question], in_call: list[Question]) -> Json:
    """A bot's move as if it had sat in that seat all game, and its move in the copied call, which has no history."""
    try:
        roster = opponents.by_name[name].latest(view.rules)
        answer = opponents.answer(roster, in_game)
    except FaultError as error:
        return {"name": printable(name), "output": fault_text(error.fault)}
    try:
        copied = str(view.moves[opponents.answer(roster, in_call).place])
    except FaultError:
        copied = "no move, but breaks"
    plays = str(view.moves[answer.place])
    return {"name": printable(name), "plays": plays, "inCall": copied, "output": printable_lines(answer.printed)}
