"""The web application. Pages answer a GET. Whatever changes a game or asks for a judgement is a POST under /api."""

import contextlib
import io
import threading
from collections.abc import Iterator
from typing import TypeVar

import msgspec
from flask import Flask, Response, abort, jsonify, request
from werkzeug.exceptions import HTTPException

from chickensim.coaching.advise import ranking_of
from chickensim.coaching.positions.description import read_description
from chickensim.coaching.positions.typed_position import describe_position
from chickensim.coaching.recorded import choices_in
from chickensim.errors import ChickensimError, InputError
from chickensim.faults.fault import FaultError
from chickensim.records.record import Record
from chickensim.records.unfinished import first_turns
from chickensim.report.games import games_in
from chickensim.report.review_page import review_fragment
from chickensim.report.viewer import ShownRound, viewer_fragment
from chickensim.rules.spelling import rules_name
from chickensim.server import forms
from chickensim.server.dealer import JUDGES_SEED, Dealer, GameMovedOn, require_version
from chickensim.server.game import PERSON, Game
from chickensim.server.history import summaries, trend_text
from chickensim.server.loaded import LoadedFiles
from chickensim.server.opinions import advice, inspection, ranking_at
from chickensim.server.opponents import USUAL_LEVEL
from chickensim.server.pages import page
from chickensim.server.payloads import Json, fault_text, game_state, puzzles, review_summary
from chickensim.store.game_folder import NoSuchGame
from chickensim.text.escaping import printable_lines

F = TypeVar("F", bound=forms.Form)

# Requests that may take seconds. The server has more threads than this, so that some are always left for moves.
MOST_LONG_REQUESTS = 4

_STATUSES = {NoSuchGame: 404, GameMovedOn: 409, InputError: 400, FaultError: 422, ChickensimError: 500}


def application(dealer: Dealer, offered: forms.OfferedRules) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.register_error_handler(ChickensimError, _refusal)
    app.register_error_handler(HTTPException, _refusal)
    room = threading.BoundedSemaphore(MOST_LONG_REQUESTS)

    @contextlib.contextmanager
    def long_request() -> Iterator[None]:
        if not room.acquire(blocking=False):
            abort(429, "The table is busy with other questions. Try again in a moment.")
        try:
            yield
        finally:
            room.release()

    def state(game: Game) -> Json:
        return game_state(game, dealer.opponents)

    @app.get("/")
    def home() -> Response:
        listed, problems = summaries(dealer)
        data = {"mostBytes": forms.MOST_LOADED_BYTES}
        history = {"games": listed[::-1], "trend": trend_text(listed), "problems": problems}
        return page("home", data, offered=offered, opponents=dealer.opponents, usual_level=USUAL_LEVEL, **history)

    @app.post("/api/rules")
    def rules() -> Json:
        return offered.chosen(_form(forms.Setting)).options()

    @app.post("/api/games")
    @long_request()
    def begin() -> Json:
        form = _form(forms.NewGame)
        return {"url": f"/games/{dealer.begin(offered.chosen(form.setting), form.opponents).name}"}

    @app.get("/games/<name>")
    def play(name: str) -> Response:
        game = dealer.open(name)
        dealer.judge.get_ready(game.current.rules)
        return page("play", data=state(game), game=game, rules=game.current.rules)

    @app.get("/api/games/<name>")
    def current_state(name: str) -> Json:
        return state(dealer.open(name))

    @app.post("/api/games/<name>/turn")
    def take_turn(name: str) -> Json:
        form = _form(forms.Turn)
        return state(dealer.take_turn(name, form.version, form.move))

    @app.post("/api/games/<name>/undo")
    def undo(name: str) -> Json:
        return state(dealer.undo(name, _form(forms.Step).version))

    @app.post("/api/games/<name>/deal")
    def deal(name: str) -> Json:
        return state(dealer.deal_next_round(name, _form(forms.Step).version))

    @app.post("/api/games/<name>/reviews/<int:number>")
    @long_request()
    def summary(name: str, number: int) -> Json:
        game = dealer.open(name)
        found = review_summary(dealer.review(game, number))
        whole = review_summary(dealer.review_so_far(game)) if game.is_over and number > 1 else None
        return {"round": found, "game": whole}

    @app.post("/api/games/<name>/<any(ranking, inspection):wanted>")
    @long_request()
    def look_at_game(name: str, wanted: str) -> Json:
        game, place = dealer.open(name), _form(forms.Place)
        if place.round <= game.finished_count and place.version is None:
            return look_at(game.finished_rounds, place, wanted)
        require_version(game, place.version)
        is_next = (place.round, place.turn) == (game.round_number, len(game.current.turns) + 1)
        if not (is_next and game.next and game.next.seat == PERSON):
            raise InputError("Until a round is over, you can ask only about your own turn.")
        found = look_at(game.rounds, place, wanted)
        dealer.note_help(name, place.round)
        return found

    def look_at(records: list[Record], place: forms.Place, wanted: str) -> Json:
        if place.round > len(records) or place.turn > len(records[place.round - 1].turns) + 1:
            raise InputError("There is no such turn.")
        (first,) = [game.rounds.start for game in games_in(records) if place.round in game.rounds]
        rounds = [*records[first - 1 : place.round - 1], first_turns(records[place.round - 1], place.turn - 1)]
        if wanted == "ranking":
            return ranking_at(dealer.judge, rounds[-1])
        return inspection(dealer.judge, dealer.opponents, rounds)

    def rounds_page(title: str, body: str, records: list[Record], source: str, game: Game | None = None) -> Response:
        choices = [[turn for turn, _, _ in choices_in(record)] for record in records]
        file = game and dealer.folder.records_file(game.name)
        return page("rounds", {"source": source, "choices": choices}, title=title, body=body, game=game, file=file)

    @app.get("/games/<name>/review")
    @long_request()
    def review(name: str) -> Response:
        game = dealer.open(name)
        records = game.finished_rounds
        body = review_fragment(records, dealer.review_so_far(game), game.names, _round_asked_for(game))
        return rounds_page("Review", body, records, f"/api/games/{name}", game)

    @app.get("/games/<name>/again")
    @long_request()
    def try_again(name: str) -> Response:
        game = dealer.open(name)
        return page("puzzles", data=puzzles(game, dealer.review_so_far(game), _round_asked_for(game)), game=game)

    @app.get("/ask")
    def ask() -> Response:
        return page("ask", offered=offered)

    @app.post("/api/advice")
    @long_request()
    def advise() -> Json:
        facts = msgspec.structs.asdict(_form(forms.TypedPosition))
        told = read_description(offered.chosen(facts.pop("setting")), **facts)
        return advice(ranking_of(describe_position(told), dealer.judge, JUDGES_SEED))

    loaded = LoadedFiles()

    @app.post("/api/records")
    @long_request()
    def load() -> Json:
        return {"url": f"/records/{loaded.add(io.BytesIO(_body(forms.MOST_LOADED_BYTES)))}"}

    @app.get("/records/<key>")
    @long_request()
    def show_loaded(key: str) -> Response:
        shown = [
            ShownRound(f"Round {number}: {rules_name(each.rules)}", [f"seat {n}" for n in range(len(each.hands))], each)
            for number, each in enumerate(loaded[key], 1)
        ]
        return rounds_page("Loaded rounds", viewer_fragment(shown), loaded[key], f"/api/records/{key}")

    @app.post("/api/records/<key>/inspection")
    @long_request()
    def look_at_loaded(key: str) -> Json:
        return look_at(loaded[key], _form(forms.Place), "inspection")

    return app


def _body(most_bytes: int) -> bytes:
    if (request.content_length or 0) > most_bytes:
        abort(413, f"The request is larger than the limit of {most_bytes // 2**10:,} KB.")
    return request.get_data()


def _form(kind: type[F]) -> F:
    try:
        return msgspec.json.decode(_body(forms.MOST_FORM_BYTES), type=kind)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise InputError(f"The request cannot be read: {error}.") from None


def _round_asked_for(game: Game) -> int | None:
    text = request.args.get("round")
    if text not in (None, *map(str, range(1, game.finished_count + 1))):
        raise InputError(f"round must be one of those that are over, from 1 to {game.finished_count}.")
    return None if text is None else int(text)


def _refusal(error: ChickensimError | HTTPException) -> Response:
    if isinstance(error, HTTPException):
        status, text = error.code or 500, error.description or error.name
    else:
        status = next(status for kind, status in _STATUSES.items() if isinstance(error, kind))
        text = fault_text(error.fault) if isinstance(error, FaultError) else printable_lines(str(error))
    response = jsonify(error=text) if request.path.startswith("/api/") else page("refusal", text=text)
    response.status_code = status
    return response
