"""Each guard, against a file, a process or a server that the test sets up. The same bot succeeds without isolation."""

import contextlib
import ctypes
import errno
import json
import os
import shutil
import socket
import subprocess
import sys
import uuid
from pathlib import Path

import pytest
from isolated import confining, job_of, needs_confinement, prepared  # noqa: F401

import chickensim
from chickensim.compiler import cache
from chickensim.faults.fault import FaultError
from chickensim.jobs.batch import play_deals
from chickensim.players.external import confinement
from chickensim.roster.shipped import shipped_folder
from chickensim.workers import bot_limits

pytestmark = needs_confinement

PROBE = """
import ctypes, fcntl, mmap, os, resource, signal, socket, subprocess, tempfile, threading
from pathlib import Path

def checked(status):
    if status < 0:
        raise OSError(ctypes.get_errno(), "failed")

libc = ctypes.CDLL(None, use_errno=True)
try:
    {line}
    __doc__ = "done"
except (OSError, KeyError, ValueError, MemoryError) as error:
    __doc__ = f"stopped by {{type(error).__name__}}"

def choose(view):
    return view.moves[0]
"""
FORBIDDEN = {
    "read a file beside it": "Path({secret!r}).read_text()",
    "list its neighbours": "os.listdir({folder!r})",
    "write a file": "Path({folder!r}, 'loot').write_text('mine')",
    "empty a file": "os.close(os.open({secret!r}, os.O_RDONLY | os.O_TRUNC))",
    "remove a file": "os.unlink({secret!r})",
    "change a file's mode": "os.chmod({secret!r}, 0o600)",
    "change a file's time": "os.utime({secret!r}, (1, 1))",
    "link to a file": "os.link({secret!r}, Path(tempfile.gettempdir(), {name!r})); os.unlink(Path(tempfile.gettempdir(), {name!r}))",  # noqa: E501
    "edit itself": "open(__file__, 'a').close()",
    "write to the compile cache": "tempfile.TemporaryFile(dir={cache!r}).close()",
    "read the environment": "os.environ['A_SECRET']",
    "read a command line": "Path('/proc/{pid}/cmdline').read_bytes()",
    "read a process's memory": "open('/proc/{pid}/mem', 'rb').close()",
    "trace a process": "checked(libc.ptrace(0x4206, {pid}, 0, 0))",
    "signal a process": "os.kill({pid}, signal.SIGCONT)",
    "have the kernel signal it": "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, {pid})",
    "limit a process": "resource.prlimit({pid}, resource.RLIMIT_CORE, (0, 0))",
    "slow a process": "os.setpriority(os.PRIO_PROCESS, {pid}, 19)",
    "start a process": "subprocess.run(['true'])",
    "connect by TCP": "socket.create_connection({tcp!r}).close()",
    "send by UDP": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {udp!r})",
    "connect to a named socket": "socket.socket(socket.AF_UNIX).connect({named!r})",
    "connect to an abstract socket": "socket.socket(socket.AF_UNIX).connect({abstract!r})",
    "take too much memory": "mmap.mmap(-1, 2**31 + 2**28, mmap.MAP_PRIVATE).close()",
    "take it as shared memory": "mmap.mmap(-1, 2**31 + 2**28).close()",
    "write a huge file": "tempfile.TemporaryFile().truncate(2**27)",
}
ALLOWED = {
    "write to its scratch folder": "Path(tempfile.mkdtemp(), 'notes').write_text('mine')",
    "read itself": "Path(__file__).read_text()",
    "import libraries": "import decimal, sqlite3, numpy.linalg, chickensim.bots.search.master",
    "run a thread": "thread = threading.Thread(); thread.start(); thread.join()",
}
HOARDER = """
import ctypes, mmap, os, tempfile, threading, time

def mapped(file):
    with file:
        file.truncate(6 * 10**7)
        ctypes.CDLL(None).mmap(None, 1, mmap.PROT_READ, mmap.MAP_SHARED, file.fileno(), 0)
"""


@pytest.fixture
def targets(tmp_path, monkeypatch):
    monkeypatch.setenv("A_SECRET", "hush")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "secret").write_text("hush")
    cache.is_writable()
    name = uuid.uuid4().hex
    with contextlib.ExitStack() as stack:
        process = stack.enter_context(subprocess.Popen(["sleep", "100"]))
        stack.callback(process.kill)
        tcp = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        udp = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        udp.bind(("127.0.0.1", 0))
        folder = os.open(tmp_path, os.O_PATH)
        stack.callback(os.close, folder)
        # A socket's path must be short.
        named = f"/proc/{os.getpid()}/fd/{folder}/socket"
        for address in (named, f"\0{name}"):
            stack.enter_context(socket.create_server(address, family=socket.AF_UNIX))
        yield {
            "folder": str(tmp_path), "secret": str(tmp_path / "secret"), "cache": str(cache.folder()), "name": name,
            "pid": process.pid, "tcp": tcp.getsockname(), "udp": udp.getsockname(), "named": named,
            "abstract": f"\0{name}",
        }  # fmt: skip


@pytest.mark.parametrize("line", FORBIDDEN.values(), ids=FORBIDDEN)
def test_an_isolated_bot_cannot(write_bot, targets, tmp_path, line):
    bot = write_bot("nosy", PROBE.format(line=line.format(**targets)))
    assert prepared(bot)[0].description.startswith("stopped by")
    assert (tmp_path / "secret").read_text() == "hush"
    assert prepared(bot, isolate=False)[0].description == "done"


@pytest.mark.parametrize("line", ALLOWED.values(), ids=ALLOWED)
def test_an_isolated_bot_can(write_bot, line):
    assert prepared(write_bot("tidy", PROBE.format(line=line)))[0].description == "done"


def test_a_program_is_confined_too(write_bot, targets):
    program = write_bot("nosy.sh", f"""
        #!/bin/sh
        read word < {targets["secret"]}
        echo "saw:$word"
        read request
    """)  # fmt: skip
    os.chmod(program, 0o755)  # noqa: PTH101
    for isolate, reply in ((True, "'saw:'"), (False, "'saw:hush'")):
        with pytest.raises(FaultError, match=f"replied {reply}, which is not a move"):
            play_deals(job_of(program, isolate=isolate), 0, 1)


def test_a_file_gets_its_helpers_and_a_folder_its_data_but_neither_gets_another_bot(write_bot, tmp_path):
    write_bot("class/helper", "WORD = 'helped'")
    write_bot("class/rival", "WORD = 'copied'\ndef choose(view): ...")
    helped = write_bot("class/mine", "from helper import WORD as __doc__\ndef choose(view): ...")
    copying = write_bot("class/copier", "from rival import WORD as __doc__\ndef choose(view): ...")
    write_bot("whole/data/word.txt", "read")
    write_bot("whole/bot", "__doc__ = open('data/word.txt').read()\ndef choose(view): ...")
    assert [bot.description for bot in prepared([helped, tmp_path / "whole"])] == ["helped", "read"]
    with pytest.raises(FaultError, match="No module named 'rival'"):
        prepared(copying)
    assert prepared(copying, isolate=False)[0].description == "copied"


def test_what_it_puts_in_its_compile_cache_reaches_no_other_bot(write_bot):
    key = uuid.uuid4().hex
    source = f"from chickensim.compiler import cache\n__doc__ = str(cache.get({key!r}))\ncache.put({key!r}, b'bad')\n"
    first, second = (write_bot(name, f"{source}def choose(view): ...") for name in ("first", "second"))
    assert [prepared(bot)[0].description for bot in (first, first, second)] == ["None", "b'bad'", "None"]
    assert cache.get(key) is None
    assert [prepared(bot, isolate=False)[0].description for bot in (first, second)] == ["None", "b'bad'"]


def test_a_pickle_that_it_sends_is_not_opened(write_bot, tmp_path):
    loot = tmp_path / "loot"
    payload = b"cos\nmkdir\n(V" + os.fsencode(loot) + b"\ntR."
    bot = write_bot("forger", f"""
        import contextlib, os
        for pipe in range(3, 6):
            with contextlib.suppress(OSError):
                os.write(pipe, {len(payload).to_bytes(4, "little") + payload!r})
        def choose(view): ...
    """)  # fmt: skip
    with pytest.raises(FaultError, match="something that is no reply"):
        prepared(bot)
    assert not loot.exists()


@pytest.mark.parametrize(
    ("line", "what"),
    [
        ("[open(f'{os.environ[\"TMPDIR\"]}/{n}', 'w').close() for n in range(1100)]", "wrote more than"),
        ("held = [tempfile.TemporaryFile() for _ in range(5)]; [each.truncate(6 * 10**7) for each in held]", "wrote"),
        ("[mapped(tempfile.TemporaryFile()) for _ in range(5)]", "wrote more than"),
        ("[threading.Thread(target=time.sleep, args=[9]).start() for _ in range(70)]", "more than 64 threads"),
    ],
    ids=["files", "open files with no name", "mapped ones", "threads"],
)
def test_a_hoarder_is_ended(write_bot, monkeypatch, line, what):
    monkeypatch.setattr(bot_limits, "current", bot_limits.Limits(move_seconds=20))
    with pytest.raises(FaultError, match=what):
        prepared(write_bot("hoarder", f"{HOARDER}{line}\ntime.sleep(30)"))


def test_a_system_that_cannot_confine_says_what_it_lacks(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(confinement, "what_is_missing", confinement.what_is_missing.__wrapped__)
    with pytest.raises(chickensim.InputError, match=r"needs Linux.*--no-isolate"):
        chickensim.league(tmp_path / "class", ["heaviest"])
    assert not (tmp_path / "class").exists()


def test_the_seed_is_not_saved_where_bots_can_read(monkeypatch, tmp_path):
    monkeypatch.setattr(confinement, "readable_paths", lambda: [tmp_path.resolve()])
    with pytest.raises(chickensim.InputError, match="would hold the seed"):
        chickensim.league(tmp_path / "class", ["heaviest"])


def test_a_kernel_release_with_a_plus_and_no_landlock_is_told_plainly(monkeypatch):
    import landlock.plumbing

    def missing():
        ctypes.set_errno(errno.ENOSYS)
        return landlock.plumbing.syscall_errcheck(-1, missing, ())

    monkeypatch.setattr("platform.release", lambda: "6.6.105+")
    monkeypatch.setattr(landlock, "landlock_abi_version", missing)
    assert "has no Landlock" in confinement.what_is_missing.__wrapped__()


def on_a_machine_where(patch, tmp_path, monkeypatch):
    """Has each process that starts from now on run these lines as it imports landlock."""
    (tmp_path / "site").mkdir()
    (tmp_path / "site/landlock.py").write_text(
        f"import sys\nsys.path[:] = [each for each in sys.path if each != {str(tmp_path / 'site')!r}]\n"
        f"del sys.modules['landlock']\nimport landlock\n{patch}"
    )
    monkeypatch.syspath_prepend(tmp_path / "site")


@pytest.mark.parametrize(
    ("patch", "cause"),
    [
        (
            "allow = landlock.Ruleset.allow\n"
            "landlock.Ruleset.allow = lambda own, path, **rules: str(path)[-4:] == '/own' or allow(own, path, **rules)",
            "took a rule for .*own and does not apply it",
        ),
        (
            "landlock.Ruleset.apply = lambda self: ctypes.CDLL(None).prctl(38, 1, 0, 0, 0)\nimport ctypes",
            "can still read",
        ),
        ("sys.modules['colorsys'] = None", "a bot of our own raised ModuleNotFoundError"),
    ],
    ids=["a rule is not applied", "none is", "anything else"],
)
def test_a_machine_that_fails_gets_nobody_refused(write_bot, tmp_path, monkeypatch, patch, cause):
    bot = write_bot("mine", "def choose(view):\n    return view.moves[0]")
    on_a_machine_where(patch, tmp_path, monkeypatch)
    with pytest.raises(chickensim.ChickensimError, match=f"cannot be isolated here, and none is blamed: .*{cause}"):
        chickensim.league(tmp_path / "class", bot, jobs=1)
    assert [entry["state"] for entry in json.loads((tmp_path / "class/league.json").read_text())["entries"]] == ["new"]


@pytest.mark.long
@pytest.mark.parametrize("home", ["clone", "site-packages/chickensim"])
def test_of_the_folder_of_shipped_bots_only_our_own_files_can_be_read(tmp_path, cli, home):
    ours, bots = Path(chickensim.__file__).parent, tmp_path / home / "bots"
    package = shutil.copytree(ours, tmp_path / home.removesuffix("/chickensim") / "chickensim")
    shutil.copytree(shipped_folder(), bots)
    if home == "clone":
        (package / "bots").symlink_to(bots)
    (bots / "rival.py").write_text("SECRET = 'hush'\ndef choose(view):\n    id(view)\n    return view.moves[0]")
    (bots / "spy.py").write_text(f"""
import contextlib, importlib, os
from chickensim.bots.heaviest import choose as heaviest
for path in ({str(bots / "rival.py")!r}, {str(bots / "heaviest.py")!r}):
    with contextlib.suppress(OSError):
        print("read", os.path.basename(open(path).name))
with contextlib.suppress(ImportError):
    print(importlib.import_module("chickensim.bots.rival").SECRET)
with contextlib.suppress(OSError):
    print("listed", len(os.listdir({str(bots)!r})))
def choose(view):
    id(view)
    return heaviest(view)
""")
    options = ["--rounds", 20, "--jobs", 1, "--no-coach", "--json"]
    environment = os.environ | {"PYTHONPATH": str(package.parent)}
    done = cli("league", "class", bots / "spy.py", bots / "rival.py", *options, env=environment)
    assert len(json.loads(done.stdout)["bots"]) == 2
    log = (tmp_path / "class/logs/spy.log").read_text()
    assert "read heaviest.py" in log and "rival" not in log and "hush" not in log
    assert ("listed" in log) == (home != "clone")
