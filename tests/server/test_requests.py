"""Who is let in, what a request may hold, and what the browser is told."""

import concurrent.futures
import json
import socket
import types

import pytest
from serving import Server

import chickensim
from chickensim.server import address, api, forms

SEED = 987654321987
SETTING = {"rules": "texas", "players": 2}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("serve")
    (folder / "family.toml").write_text("arms = 4\n")
    (folder / "secret.py").write_text("raise SystemExit('this file was run')\n")
    with Server(folder, "--seed", SEED, "--rules", "family.toml", "--set", "toes=2") as started:
        yield started
    assert started.process.returncode == 0


def every_route():
    from chickensim.server.routes import application

    values = {"name": "2027-01-01-120000-abcdef", "number": 1, "wanted": "ranking", "key": "0"}
    for rule in application(None, None).url_map.iter_rules():
        yield rule.build({name: values[name] for name in rule.arguments})[1], {} if "POST" in rule.methods else None


def test_every_route_and_every_other_path_is_behind_the_guard(server):
    routes, cookie = [*every_route(), ("/nothing", None)], {"Cookie": server.cookie}
    assert len(routes) > 15
    for path, body in routes:
        assert server.send(path, body).status != 403
        for query, headers in [
            ("", {}),
            ("?token=", {}),
            ("?token=%C3%A9", {}),
            (f"?token={server.token[:-1]}", {}),
            ("", {"Cookie": server.cookie + "x"}),
            ("", cookie | {"Host": f"other.example:{server.port}"}),
            (f"?token={server.token}", {"Host": "127.0.0.1.other.example"}),
            ("", cookie | {"Origin": "http://other.example"}),
            ("", cookie | {"Origin": f"http://127.0.0.1:{server.port + 1}"}),
            ("", cookie | {"Origin": "null"}),
        ]:
            response = server.send(path + query, body, headers)
            assert response.status == 403, (path, query, headers)
            assert server.token not in response.text + str(response.headers)


def test_the_token_gives_a_cookie_that_scripts_cannot_read(server):
    response = server.send(f"/?token={server.token}", headers={})
    assert response.status == 200
    assert response.headers["Set-Cookie"].startswith(f"{server.cookie}; HttpOnly")
    assert "default-src 'none'" in response.headers["Content-Security-Policy"]
    own = {"Cookie": server.cookie, "Host": f"localhost:{server.port}", "Origin": f"http://localhost:{server.port}"}
    assert server.send("/api/rules", SETTING, own).status == 200


def test_the_rules_are_those_given_or_a_preset_with_changes(server):
    given = server.call("/rules", {"rules": "family.toml with toes=2", "players": 3, "changes": {"hand": " 5"}})
    assert (given["arms"], given["toes"], given["hand"]) == (4, 2, 5)
    assert server.call("/rules", {"rules": "trains", "players": 3})["hand"] == 14


@pytest.mark.parametrize(
    ("setting", "opponents", "told"),
    [
        ({"rules": "family.toml"}, ["easy"], "There are no rules 'family.toml'"),
        ({"changes": {"base": "family.toml"}}, ["easy"], "base"),
        ({}, ["secret.py"], "There is no opponent 'secret.py'"),
        ({}, ["long_suit:loyalty=2"], "There is no opponent"),
        ({}, ["easy"] * 2, "A table of 2 needs 1 opponent, not 2"),
        ({"players": 13}, ["easy"], "players"),
        ({"changes": {"highest": "19"}}, ["easy"], "highest"),
        ({"changes": {"hand": "28"}}, ["easy"], "need 56 tiles"),
        ({"seed": 1}, ["easy"], "unknown field `seed`"),
    ],
)
def test_a_game_that_cannot_be_is_refused_and_leaves_nothing(server, setting, opponents, told):
    before = sorted(server.games.iterdir())
    assert told in server.call("/games", {"setting": SETTING | setting, "opponents": opponents}, 400)["error"]
    assert sorted(server.games.iterdir()) == before


def test_a_bad_request_changes_nothing(server):
    table = server.begin(["medium"]).to_choice()
    before, version = table.file.read_bytes(), table.state["version"]
    later = table.place | {"turn": table.place["turn"] + 1}
    for action, body, status, told in [
        ("turn", {"version": version, "move": [9, 9]}, 400, "You cannot play 9-9 now"),
        ("turn", {"version": version}, 400, "you must play"),
        ("turn", {"version": version - 1, "move": table.state["moves"][0]}, 409, "moved on"),
        ("turn", {"version": version, "move": "9-9"}, 400, "$.move"),
        ("turn", b"\xff{", 400, "cannot be read"),
        ("turn", b"[" * 50_000, 400, "cannot be read"),
        ("turn", b" " * (forms.MOST_FORM_BYTES + 1), 413, "limit of 64 KB"),
        ("deal", {"version": version}, 400, "not over"),
        ("undo", {"version": version}, 400, "no choice of yours"),
        ("reviews/1", {}, 400, "not over"),
        ("reviews/0", {}, 400, "not over"),
        ("ranking", later, 400, "only about your own turn"),
        ("ranking", table.place | {"version": version - 1}, 409, "moved on"),
        ("inspection", {"round": 1, "turn": 1}, 409, "moved on"),
        ("inspection", {"round": 1, "turn": 0}, 400, "$.turn"),
    ]:
        assert told in server.call(f"{table.path}/{action}", body, status)["error"]
    assert server.send(f"{table.path}/review").status == server.send(f"{table.path}/again").status == 400
    for name in ["..%2Fsecret", "secret", "2027-01-01-120000-abcdef", table.file.name]:
        server.call(f"/games/{name}", status=404)
    assert table.file.read_bytes() == before


def test_a_move_that_is_sent_many_times_at_once_is_played_once(server):
    table = server.begin(["medium"]).to_choice()
    body = {"version": table.state["version"], "move": table.state["moves"][0]}
    with concurrent.futures.ThreadPoolExecutor(6) as threads:
        sent = threads.map(lambda _: server.send(f"/api{table.path}/turn", body).status, range(6))
    assert sorted(sent) == [200] + [409] * 5
    assert len(server.call(table.path)["round"]["turns"]) == len(table.state["round"]["turns"]) + 1


@pytest.mark.parametrize("changes", [{}, {"draw": "until-playable", "opening": "draw-laps", "drawn_in_foot": "keep"}])
def test_nothing_that_the_browser_is_sent_depends_on_a_hidden_tile_or_the_seed(server, changes):
    """At each turn, a copy of the game has its hidden tiles and its seed changed, and must look the same."""
    table = server.begin(["medium", "easy"], highest=6, hand=5, **changes)
    copy, swaps = table.file.with_name("2027-01-01-000000-aaaaaa.json"), 0
    while table.state["toMove"] is not None:
        saved = json.loads(table.file.read_text())
        record = saved["rounds"][-1]
        shown = {f"{max(move)}-{min(move)}" for _, _, *play in table.state["round"]["turns"] if (move := play[1:])}
        drawn = [tile for turn in record["turns"] if turn["seat"] for tile in turn["drew"]]
        # Two tiles change places between two seats, if neither seat has yet had to show that it lacks a number.
        held = [[tile for tile in hand if tile not in shown] for hand in record["hands"][1:]]
        if not drawn and all(held) and all(turn["played"] for turn in record["turns"]):
            for hand, own, other in zip(record["hands"][1:], held, held[::-1], strict=True):
                hand[hand.index(own[0])] = other[0]
        undrawn = sum(len(turn["drew"]) for turn in record["turns"]) + len(table.state["drew"]) + 1
        record["yard"][undrawn:] = record["yard"][undrawn:][::-1]
        record["points"], saved["seed"] = [99] * 3, 1
        copy.write_text(json.dumps(saved))
        if (other := server.call(f"/games/{copy.stem}"))["toMove"] is not None and table.state["toMove"] != 0:
            assert other == table.state
            assert server.send(f"/games/{copy.stem}").text == server.send(table.path).text
            swaps += 1
        seen = table.state["round"]
        assert not any(tile for hand in seen["hands"][1:] for tile in hand)
        assert not any(tile for seat, drew, *_ in seen["turns"] if seat for tile in drew)
        assert not {"points", "end"} & seen.keys()
        if table.state["toMove"]:
            server.call(f"{table.path}/inspection", table.place, 400)
        table.step()
    copy.unlink()
    assert swaps > 5
    pages = ["/", table.path, f"{table.path}/review", f"{table.path}/again", f"/api{table.path}"]
    assert not any(str(SEED) in server.send(page).text for page in pages)


def test_a_loaded_file_is_read_as_forgivingly_as_any_and_has_limits(server):
    records = chickensim.watch("heaviest", rules="double-six", seed=1, count=2, quiet=True, plain=True)
    lines = [json.dumps(record.to_dict()) for record in records]
    url = server.call("/records", "\r\n".join(lines).encode("utf-16"))["url"]
    assert "Round 2: double-six, 4 players" in server.send(url).text
    assert server.call(f"{url}/inspection", {"round": 3, "turn": 1}, 400) == {"error": "There is no such turn."}
    wrong_score = json.dumps(records[0].to_dict() | {"points": [999] * 4})
    names_a_file = json.dumps(records[0].to_dict() | {"rules": "family.toml"})
    for content, status, told in [
        (f"{lines[0]}\n{wrong_score}", 400, "The file:2: round 2: the score"),
        (names_a_file, 400, "base must be a preset"),
        ("", 400, "holds no round records"),
        (lines[0] * (forms.MOST_LOADED_ROUNDS + 1), 400, "more than 200 rounds"),
        (" " * (forms.MOST_LOADED_BYTES + 1), 413, "limit"),
    ]:
        assert told in server.call("/records", content.encode(), status)["error"]
    assert "no longer loaded" in server.send("/records/0").text


def test_a_typed_position_gets_the_answer_of_advise(server):
    facts = {"hand": [[9, 4], [6, 4], [0, 0]], "ends": [0, 4], "hand_sizes": "3, 5, 1", "yard": "4"}
    answer = server.call("/advice", {"setting": {"rules": "texas", "players": 4}, **facts})
    expected = chickensim.advise(**facts, seed=0, jobs=1)
    assert [(each["move"], each["points"]) for each in answer["moves"]] == [
        (each.move, each.loss["mean"]) for each in expected.moves
    ]
    assert answer["verdict"].startswith(f"Play {expected.moves[0].move}. It is ")
    for facts, status, told in [
        ({"hand": [[9, 4]], "ends": [4, 1]}, 200, "Play 4-9: it is your only move."),
        ({"hand": [[9, 4]], "foot": 2}, 200, "No tile fits"),
        ({"hand": [[10, 4]], "ends": [4]}, 400, "has no 10-4"),
        ({"hand": [[9, 4]], "ends": [4] * 191}, 400, "length <= 190"),
    ]:
        assert told in str(server.call("/advice", {"setting": SETTING, **facts}, status))


def test_bad_arguments_are_refused_with_their_cause(cli, server, tmp_path):
    (tmp_path / "file").touch()
    for arguments, told in [
        ({"port": server.port}, "Address already in use"),
        ({"port": 70000}, "--port"),
        ({"host": ""}, "--host takes an address"),
        ({"games": tmp_path / "file"}, "games cannot be saved"),
        ({"bots": "absent.py"}, "there is no bot"),
        ({"players": 9}, "need 63 tiles"),
    ]:
        with pytest.raises(chickensim.InputError, match=told):
            chickensim.serve(**{"games": tmp_path, "port": 0, "browser": False, **arguments})
    assert "--port must be" in cli("serve", "--port", "x", status=2).stderr


def test_the_usual_port_gives_way_to_a_free_one(server, monkeypatch):
    monkeypatch.setattr(address, "USUAL_PORT", server.port)
    with address.listen("127.0.0.1", None) as listener:
        assert listener.getsockname()[1] not in (0, server.port)


def test_for_a_phone_it_prints_the_home_networks_address_as_a_qr_code(monkeypatch, capsys, tmp_path):
    import segno

    networks = {"lo": "127.0.0.1", "docker0": "172.17.0.1", "wlan0": "192.168.1.20", "down": "192.168.9.9"}
    entries = {name: [types.SimpleNamespace(family=socket.AF_INET, address=text)] for name, text in networks.items()}
    monkeypatch.setattr("psutil.net_if_addrs", lambda: entries)
    monkeypatch.setattr("psutil.net_if_stats", lambda: {n: types.SimpleNamespace(isup=n != "down") for n in networks})
    everywhere = types.SimpleNamespace(getsockname=lambda: ("0.0.0.0", 8469), family=socket.AF_INET)
    found = address.address_of(everywhere, "0.0.0.0")
    assert found.hosts == ["192.168.1.20", "172.17.0.1", "127.0.0.1", "localhost"]

    url = api._announce(found, "abc", tmp_path, print)
    printed = capsys.readouterr()
    assert printed.out == f"{url}\n" == "http://192.168.1.20:8469/?token=abc\n"
    assert "addresses: 172.17.0.1.\n" in printed.err
    drawn = [line[2:-2] for line in printed.err.splitlines() if "█" in line][1:]
    is_dark = [[block not in light for block in line] for line in drawn for light in ("█▀", "█▄")]
    code = [list(map(bool, row)) for row in segno.make(url).matrix]
    assert is_dark[: len(code)] == code
