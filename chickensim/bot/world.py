"""Looking ahead: a round in which every tile is known, because the unseen ones were imagined."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping

from chickensim.bot.sequences import moves_of
from chickensim.bot.view import View, checked_seat, view_of
from chickensim.core.memory import new_struct, scratch
from chickensim.core.numbering import NO_TILE, ONLY
from chickensim.core.values import Value, build
from chickensim.engine.moves import is_legal
from chickensim.engine.redeal import advance_world, resume_turn
from chickensim.engine.sampling.sampler import MOST_ATTEMPTS, deal_by_evidence, deal_unseen
from chickensim.engine.sampling.supposing import lay_supposed, restore_supposed
from chickensim.engine.score import round_score
from chickensim.engine.stream import Stream, derive, next_word
from chickensim.engine.table import OVER, SEATS, Table, copy_table
from chickensim.engine.turn import play
from chickensim.tiles import Move, Tile, TileSet, tile_set


class World(Value):
    """One way that this round could stand, from `view.sample()` or `view.suppose(hands)`.

    Playing in it changes nothing at the real table.

    >>> def margin_after(view: View, move: Move) -> float:
    ...     world = view.sample()
    ...     world.play(move)
    ...     world.play_out(lambda view: view.moves[-1])
    ...     return world.margin(view.seat)
    """

    __slots__ = ("_table",)
    _table: Table

    def __new__(cls, *args: object, **kwargs: object) -> World:
        raise TypeError("a World cannot be made: take one from view.sample()")

    @property
    def over(self) -> bool:
        """Whether the round has ended."""
        return self._table.step == OVER

    @property
    def seat(self) -> int:
        """The seat to move."""
        return self._table.seat

    @property
    def moves(self) -> tuple[Move, ...]:
        """The legal moves of the seat to move. There are two or more, or none once the round is over."""
        return moves_of(self._table, self._table.seat)

    def copy(self) -> World:
        """Copy this world, so that several moves can be tried in the same deal.

        Returns:
            A world with the same hands, yard and random streams. Playing in either leaves the other as it is.
        """
        table = new_struct(Table)
        copy_table(table, self._table)
        return world_of(table)

    def __copy__(self) -> World:
        return self.copy()

    def __deepcopy__(self, memo: dict[int, object]) -> World:
        return self.copy()

    def play(self, move: Move) -> None:
        """Make a move, and then every draw, pass and forced move, up to the next choice or the end of the round.

        The next choice may be the same seat's.

        Args:
            move: One of `world.moves`.

        Raises:
            ValueError: The move is not one of those.
        """
        _play_and_advance(self._table, move)

    def play_out(self, choose: Callable[[View], Move]) -> None:
        """Play this world to the end of the round.

        Args:
            choose: A function that makes every seat's choices, such as a bot's `choose`. It is given the view of the
                seat to move, and returns one of that view's moves.

        Raises:
            ValueError: The function returned a move that is not legal.
        """
        table = self._table
        while table.step != OVER:
            _play_and_advance(table, choose(view_of(table, table.seat)))

    def view(self, seat: int) -> View:
        """Look at this world from a seat.

        Args:
            seat: The seat, from 0. As in a list, -1 is the last seat.

        Returns:
            What that seat sees. The view changes as the world is played on.

        Raises:
            IndexError: There is no such seat.
        """
        return view_of(self._table, checked_seat(self._table, seat))

    def hand(self, seat: int) -> TileSet:
        """Look at a seat's tiles.

        Args:
            seat: The seat, from 0. As in a list, -1 is the last seat.

        Returns:
            The tiles that it holds now.

        Raises:
            IndexError: There is no such seat.
        """
        return build(TileSet, self._table.hands[checked_seat(self._table, seat)])

    def score(self, seat: int) -> int:
        """Work out what a seat scores for this round. Lower is better.

        Args:
            seat: The seat, from 0. As in a list, -1 is the last seat.

        Returns:
            Its points. Until the round is over, they are those of its hand as it stands.

        Raises:
            IndexError: There is no such seat.
        """
        return round_score(self._table, checked_seat(self._table, seat))

    def margin(self, seat: int) -> float:
        """Work out how a seat does against the others in this round. Higher is better.

        Args:
            seat: The seat, from 0. As in a list, -1 is the last seat.

        Returns:
            The mean of the other seats' scores, minus this seat's.

        Raises:
            IndexError: There is no such seat.
        """
        players = self._table.rules.players
        total = 0
        for other in range(players):
            total += round_score(self._table, other)
        return (total - players * self.score(seat)) / (players - 1)

    def __repr__(self) -> str:
        hands = [list(self.hand(seat)) for seat in range(self._table.rules.players)]
        return f"<World, {'over' if self.over else f'seat {self.seat} to move'}: hands {hands}>"


def world_of(table: Table) -> World:
    """The table itself, and no copy, with every hand open."""
    return build(World, table)


def _play_and_advance(table: Table, move: Move) -> None:
    tile = move.tile._index
    if table.step == OVER or not is_legal(table, tile, move.covers):
        raise ValueError("that move is not one of world.moves")
    play(table, tile, move.covers)
    advance_world(table)


def sample_world(source: Table, viewer: int, greedy: bool) -> World:
    _refuse_if_over(source)
    stream = source.streams[viewer]
    table = new_struct(Table)
    tries = 0
    while True:
        copy_table(table, source)
        deal_unseen(table, source, viewer, stream, MOST_ATTEMPTS, greedy)
        # That the round is not blocked is evidence too.
        if _resume(table, viewer):
            return _new_world(table, stream)
        tries += 1
        greedy = greedy and tries < MOST_ATTEMPTS


def suppose_world(source: Table, viewer: int, hands: Mapping[int, Iterable[Tile]]) -> World:
    _refuse_if_over(source)
    stream = source.streams[viewer]
    table, laid = new_struct(Table), scratch(Table, source)
    copy_table(laid, source)
    lay_supposed(laid, viewer, _checked_masks(view_of(source, viewer), hands))
    for _ in range(MOST_ATTEMPTS):
        copy_table(table, source)
        try:
            deal_by_evidence(table, laid, viewer, stream, MOST_ATTEMPTS, False)
        except ValueError:
            raise ValueError("this round's opening, draws and passes rule out the supposed hands") from None
        restore_supposed(table, laid, source.turn_count)
        if _resume(table, viewer):
            return _new_world(table, stream)
    raise ValueError("with the supposed hands, the round would be blocked already")


def _checked_masks(view: View, hands: Mapping[int, Iterable[Tile]]) -> list[int]:
    """By seat, the tiles that are supposed. The viewer's own need no supposing, so they are left out."""
    masks = [ONLY[NO_TILE]] * view.players
    given = TileSet()
    for key, tiles in hands.items():
        seat = checked_seat(view._table, key)
        for tile in tiles:
            if tile in given:
                raise ValueError(f"{tile} is given twice")
            if tile not in (view.hand if seat == view.seat else view.unseen):
                raise ValueError(f"seat {seat} cannot hold {tile}, which is {_whereabouts(view, tile)}")
            given |= tile_set(tile._mask)
            masks[seat] |= tile._mask & view.unseen._mask
        if len(tile_set(masks[seat])) > view.hand_size(seat):
            raise ValueError(f"too many tiles are given for seat {seat}, which holds {view.hand_size(seat)}")
    return masks


def _whereabouts(view: View, tile: Tile) -> str:
    if tile in view.hand:
        return "in my hand"
    if tile in view.unseen:
        return "not in my hand"
    return "on the table" if tile in view.played else "not in the set"


def _refuse_if_over(table: Table) -> None:
    if table.step == OVER:
        raise ValueError("the round is over, so there is nothing to look ahead to")


def _resume(table: Table, viewer: int) -> bool:
    """`resume_turn`, except that the viewer keeps a tile that it has just drawn."""
    drew, is_viewers_turn = table.drew, viewer == table.seat
    goes_on = resume_turn(table)
    if is_viewers_turn:
        table.drew = drew
    return goes_on


def _new_world(table: Table, stream: Stream) -> World:
    table.deal = table.game = table.game_key = table.lane = 0
    key = next_word(stream)
    for seat in range(SEATS):
        table.streams[seat].position = derive(key, seat)
        table.entrants[seat] = 0
    advance_world(table)
    return world_of(table)
