"""Starts `chickensim serve` on loopback, and plays on it as a script or as a person with a browser would."""

import contextlib
import http.client
import json
import signal
import subprocess
import sys
import urllib.parse


class Server:
    """The real command, run in `folder`, where it also keeps its games."""

    def __init__(self, folder, *arguments):
        self.games, self.log = folder / "games", folder / "server.log"
        command = [sys.executable, "-P", "-m", "chickensim", "serve", "--no-browser", "--json", "--games", "games"]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [*command, "--port", "0", *map(str, arguments)], cwd=folder, stdout=subprocess.PIPE, stderr=log
            )
        line = self.process.stdout.readline()
        assert line, self.log.read_text()
        self.url = json.loads(line)["url"]
        parts = urllib.parse.urlsplit(self.url)
        self.port, self.token, self.origin = parts.port, parts.query.removeprefix("token="), f"http://{parts.netloc}"
        self.cookie = f"chickensim-{self.port}={self.token}"

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.send_signal(signal.SIGINT)
        try:
            assert self.process.communicate(timeout=30)[0] == b""
        finally:
            self.process.kill()
        assert "Traceback" not in self.log.read_text(), self.log.read_text()

    def send(self, path, body=None, headers=None):
        """The response, with its `text`. It is a POST if there is a body. It has the cookie unless given headers."""
        content = body if body is None or isinstance(body, bytes) else json.dumps(body)
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=240)) as connection:
            headers = {"Cookie": self.cookie} if headers is None else headers
            connection.request("GET" if body is None else "POST", path, content, headers)
            response = connection.getresponse()
            response.text = response.read().decode()
        return response

    def call(self, path, body=None, status=200):
        response = self.send(f"/api{path}", body)
        assert response.status == status, response.text
        return json.loads(response.text)

    def begin(self, opponents, rules="texas", **changes):
        changes = {key: str(value) for key, value in changes.items()}
        setting = {"rules": rules, "players": len(opponents) + 1, "changes": changes}
        return Table(self, self.call("/games", {"setting": setting, "opponents": opponents})["url"])


def lightest(state):
    """A poor way to play, which gives the judge something to mark."""
    return min(state["moves"], key=sum)


class Table:
    """One game, played through the server's requests."""

    def __init__(self, server, path):
        self.server, self.path, self.state = server, path, server.call(path)
        self.file = server.games / f"{path.rpartition('/')[2]}.json"
        self.records = self.file.with_suffix(".jsonl")

    def act(self, action, **body):
        self.state = self.server.call(f"{self.path}/{action}", {"version": self.state["version"], **body})

    def step(self, choose=lightest):
        if self.state["toMove"] is None:
            self.act("deal")
        else:
            self.act("turn", move=choose(self.state) if self.state["moves"] else None)

    def play_until(self, is_there, choose=lightest):
        while not is_there(self.state):
            self.step(choose)
        return self

    def to_choice(self):
        return self.play_until(lambda state: len(state["moves"]) > 1)

    def to_end_of_round(self):
        return self.play_until(lambda state: state["toMove"] is None)

    def to_end(self):
        return self.play_until(lambda state: state["isOver"])

    @property
    def place(self):
        turn = len(self.state["round"]["turns"]) + 1
        return {"round": self.state["number"], "turn": turn, "version": self.state["version"]}


@contextlib.contextmanager
def visitor(chromium, server, size, touch=False, is_new=False):
    """A browser's page at the table. It fails if a script does, or if anything is asked of another address."""

    context = chromium.new_context(viewport={"width": size[0], "height": size[1]}, has_touch=touch, is_mobile=touch)
    if not is_new:
        context.add_init_script("localStorage.setItem('knows the game', 'true')")
    page, errors = context.new_page(), []
    page.set_default_timeout(120_000)
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("console", lambda message: "Content Security Policy" in message.text and errors.append(message.text))
    page.on("request", lambda request: request.url.startswith(server.origin) or errors.append(request.url))
    page.goto(server.url)
    with contextlib.closing(context):
        yield page
    assert errors == []


def hurry(page):
    """Have the others play with no pause, by a pace that the menu does not offer."""
    page.evaluate("""() => {
        const menu = document.querySelector("#pace");
        menu.add(new Option("At once", "0", true, true));
        menu.dispatchEvent(new Event("change"));
        localStorage.removeItem("pace");
    }""")
