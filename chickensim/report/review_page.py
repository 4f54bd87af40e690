"""A review as a page: the score, the points lost and the worst moves, above the viewer."""

import collections
from collections.abc import Sequence

from markupsafe import Markup

from chickensim.coaching.review import MARKS, Review
from chickensim.records.record import Record
from chickensim.report.games import Game, games_in
from chickensim.report.loss_graph import MOST_ROUNDS_BY_CHOICE, loss_graph
from chickensim.report.viewer import ShownRound, advice_text, rendered, viewer_fragment
from chickensim.rules.spelling import rules_name
from chickensim.text.wording import counted

_MOST_LISTED = 10


def review_fragment(
    records: Sequence[Record], review: Review, names: Sequence[str] = (), round_shown: int | None = None
) -> Markup:
    """The summary and the viewer that it leads into, for the body of a page.

    `names` are by seat, for one game in which the reader had the seat that was judged. The viewer opens at the worst
    move of all, or of `round_shown`.
    """
    games = games_in(records)
    rules = {game.rules for game in games}
    graphs = {each.seat: loss_graph(review, each.seat) for each in review.seats if each.choices}
    worst = review.mistakes[:_MOST_LISTED]
    starts = ((each.round, each.turn) for each in review.mistakes if round_shown in (None, each.round))
    return rendered(
        "review.html.jinja",
        review=review,
        names=names,
        judged={each.seat: each for each in review.seats},
        setting=rules_name(games[0].rules) if len(rules) == 1 else "various rules",
        result=_result_text(
            games, ["you" if seat == review.seats[0].seat else name for seat, name in enumerate(names)]
        ),
        games=games,
        scores=[
            sum(game.score[seat] for game in games if seat < game.rules.players)
            for seat in range(max(each.players for each in rules))
        ],
        marks=collections.Counter(mistake.seat for mistake in review.mistakes),
        least_mark=min(MARKS.values()),
        graphs=graphs,
        by_choice=review.rounds <= MOST_ROUNDS_BY_CHOICE,
        # One scale serves every seat, and it never makes a trifle look like a blunder.
        top=max([MARKS["bad"], *(graph.highest for graph in graphs.values())]),
        worst=[(mistake, advice_text(mistake)) for mistake in worst],
        counted=counted,
        viewer=viewer_fragment(_shown_rounds(records, review, games, names), start=next(starts, (round_shown or 1, 1))),
    )


def _result_text(games: list[Game], names: Sequence[str]) -> str:
    if len(games) > 1:
        wins = collections.Counter(seat for game in games if game.is_over for seat in game.leaders)
        won = ", ".join(f"seat {seat} won {count:,}" for seat, count in wins.most_common())
        finished = sum(game.is_over for game in games)
        outcome = f"Of the {finished:,} finished, {won}." if finished else "None of them is finished."
        return f"The score is the sum of {counted(len(games), 'game')}. {outcome}"
    [game] = games
    leaders = " and ".join(names[seat] if names else f"seat {seat}" for seat in game.leaders)
    points = counted(min(game.score), "point")
    if game.is_over:
        return f"The game went to {leaders}, with {points}."
    return f"After round {game.played} of {len(game.rules.doubles)}, the lead is with {leaders}, on {points}."


def _shown_rounds(
    records: Sequence[Record], review: Review, games: list[Game], names: Sequence[str]
) -> list[ShownRound]:
    mistakes = collections.defaultdict(list)
    for mistake in review.mistakes:
        mistakes[mistake.round].append(mistake)
    own_seat = review.seats[0].seat if len(review.seats) == 1 else None
    shown = []
    for game_number, game in enumerate(games, 1):
        labels = names or [f"seat {seat}" for seat in range(game.rules.players)]
        in_game = f" (game {game_number})" if len(games) > 1 else ""
        for number in game.rounds:
            title = f"Round {number}{in_game}: {counted(len(mistakes[number]), 'marked move')}"
            shown.append(ShownRound(title, labels, records[number - 1], mistakes[number], "", own_seat, bool(names)))
    return shown
