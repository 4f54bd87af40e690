"""Confines a process for good: Landlock for its files, seccomp for its system calls, and resource limits.

Landlock leaves sockets, signals and a file's mode open on most kernels, so seccomp allows only the calls listed here.
"""

import ctypes
import errno
import functools
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from chickensim.errors import InputError
from chickensim.roster.shipped import SHIPPED_FILES, ShippedFinder, shipped_folder
from chickensim.text.paths import real_path

MOST_FILE_MB = 64
MOST_OPEN_FILES = 256

# Before this, Landlock lets a process empty any file that it can name.
_OLDEST_LANDLOCK = 3

_SYSTEM = """
    /bin /lib /lib32 /lib64 /usr/bin /usr/lib /usr/lib32 /usr/lib64 /usr/libexec /usr/share /usr/local/bin
    /usr/local/lib /etc/ld.so.cache /etc/localtime /etc/ssl/openssl.cnf /dev/urandom /proc/cpuinfo
    /sys/devices/system/cpu
"""
_ALLOWED = """
    read readv pread64 preadv write writev pwrite64 pwritev lseek close close_range dup dup2 dup3 pipe pipe2
    open openat creat stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat getdents
    getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 ftruncate fsync
    fdatasync fadvise64 umask
    brk munmap mremap mprotect madvise mincore membarrier
    futex set_robust_list set_tid_address rseq arch_prctl sched_yield sched_getaffinity getcpu
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait sigaltstack restart_syscall
    alarm setitimer getitimer pause nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times
    poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait epoll_pwait2 eventfd eventfd2
    timerfd_create timerfd_settime timerfd_gettime
    getpid gettid getppid getuid geteuid getgid getegid getgroups getpgrp getrlimit getrusage getrandom uname sysinfo
    execve exit exit_group
"""
# Libraries fall back on older calls when told that these do not exist.
_SAID_TO_BE_MISSING = "clone3 openat2 io_uring_setup pkey_alloc copy_file_range sendfile"

_CLONE_THREAD = 0x10000
_MAP_SHARED, _MAP_ANONYMOUS = 0x01, 0x20
_NAMING_A_THREAD = (15, 16)
_CAPABILITY_VERSION_3 = 0x20080522


@functools.cache
def what_is_missing() -> str:
    """Why this system cannot confine a process. Empty if it can."""
    if sys.platform != "linux":
        return "that needs Linux"
    import landlock

    try:
        ctypes.set_errno(0)
        version = landlock.landlock_abi_version()
    # The library raises ValueError as it words its error, for a kernel with a release such as 6.6.105+.
    except (OSError, ValueError):
        return "its kernel has no Landlock, or has it switched off"
    if version < _OLDEST_LANDLOCK:
        return f"its kernel has Landlock {version}, and {_OLDEST_LANDLOCK} is needed, which came with Linux 6.2"
    try:
        import pyseccomp
    except (RuntimeError, OSError, AttributeError):
        return "the library libseccomp is not installed"
    return "" if pyseccomp.get_api() >= 3 else "its kernel has no seccomp filters"


def require_confinement(way_out: str, secret: str | os.PathLike[str] | None = None) -> None:
    """Raises InputError if bots cannot be confined, or could still read the folder `secret`."""
    if missing := what_is_missing():
        raise InputError(f"this system cannot isolate bots: {missing}. If you trust them all, {way_out}.")
    for root in readable_paths() if secret is not None else ():
        if real_path(os.path.expanduser(secret or "")).is_relative_to(root):  # noqa: PTH111
            raise InputError(f"{secret} would hold the seed, and isolated bots can read {root}. Choose another folder.")


def readable_paths() -> list[Path]:
    """What an interpreter needs: the system's programs and libraries, this Python's, and chickensim."""
    prefixes = {sys.prefix, sys.exec_prefix, sys.base_prefix, sys.base_exec_prefix}
    python = [Path(prefix, name) for prefix in prefixes for name in ("bin", "lib", "lib64", "pyvenv.cfg")]
    libraries = [Path(entry) for entry in sys.path if Path(entry).name in ("site-packages", "dist-packages")]
    paths = [*map(Path, _SYSTEM.split()), *python, *libraries, Path(__file__).parents[2]]
    return list(dict.fromkeys(path.resolve() for path in paths if path.exists()))


@functools.cache
def grants() -> list[Path]:
    """The files and the whole folders that may be read: `readable_paths`, with only our own files among the bots."""
    bots = shipped_folder()

    def without_bots(path: Path) -> Iterator[Path]:
        # Landlock cannot make an exception, and an install from a clone copies the user's bots into the package.
        if not bots.is_relative_to(path):
            yield path
        elif path != bots:
            yield from (each for part in path.iterdir() if not part.is_symlink() for each in without_bots(part))

    shipped = [bots / name for name in sorted(SHIPPED_FILES) if (bots / name).exists()]
    return list(dict.fromkeys([*(each for path in readable_paths() for each in without_bots(path)), *shipped]))


def confine(own: Path, scratch: Path, memory_mb: int) -> None:
    """Confine this process, which must have one thread. It may read `own`, and write in `scratch`. Raises OSError."""
    _limit_resources(memory_mb)
    _drop_capabilities()
    needed = [path for path in (*grants(), own, scratch) if not path.is_relative_to("/proc") and _can_open(path)]
    _restrict_files(own, scratch)
    _verify_files(needed, forbidden=own.parent)
    ShippedFinder.install()
    _restrict_calls()


def _limit_resources(memory_mb: int) -> None:
    import resource

    wanted = {
        resource.RLIMIT_DATA: memory_mb * 2**20,
        resource.RLIMIT_FSIZE: MOST_FILE_MB * 2**20,
        resource.RLIMIT_NOFILE: MOST_OPEN_FILES,
        resource.RLIMIT_CORE: 0,
    }
    for kind, most in wanted.items():
        hard = resource.getrlimit(kind)[1]
        limit = most if hard == resource.RLIM_INFINITY else min(most, hard)
        resource.setrlimit(kind, (limit, limit))


def _drop_capabilities() -> None:
    """Under root, these would lift the limits and open other users' files."""
    header, none = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION_3, 0), (ctypes.c_uint32 * 6)()
    if ctypes.CDLL(None, use_errno=True).capset(header, none):
        raise OSError(ctypes.get_errno(), "its capabilities could not be dropped")


def _restrict_files(own: Path, scratch: Path) -> None:
    from landlock import FSAccess, Ruleset

    reading = FSAccess.READ_FILE | FSAccess.EXECUTE
    writing = FSAccess.READ_FILE | FSAccess.WRITE_FILE | FSAccess.TRUNCATE
    arranging = FSAccess.MAKE_REG | FSAccess.MAKE_DIR | FSAccess.REMOVE_FILE | FSAccess.REMOVE_DIR | FSAccess.REFER
    paths, bots = [*grants(), own], shipped_folder()
    # The library takes any errno for its own call's.
    ctypes.set_errno(0)
    rules = Ruleset()
    for path in paths:
        rules.allow(path, rules=reading | FSAccess.READ_DIR if path.is_dir() else reading)
    for path in readable_paths():
        if bots.is_relative_to(path):
            rules.allow(path, rules=FSAccess.READ_DIR)
    rules.allow(os.devnull, rules=writing)
    rules.allow(scratch, rules=writing | arranging | FSAccess.READ_DIR)
    rules.apply()


def _verify_files(needed: list[Path], forbidden: Path) -> None:
    """On some file systems Landlock accepts a rule, and then does not apply it."""
    if _can_open(forbidden):
        raise OSError(f"it can still read {forbidden}")
    if shut := next((path for path in needed if not _can_open(path)), None):
        raise OSError(
            f"Landlock took a rule for {shut} and does not apply it, as happens under /mnt/c on WSL. Keep chickensim, "
            "its Python and TMPDIR on a file system of Linux's own, such as that of your home folder"
        )


def _can_open(path: Path) -> bool:
    try:
        os.close(os.open(path, os.O_RDONLY | os.O_NONBLOCK))
    except OSError:
        return False
    return True


def _restrict_calls() -> None:
    import fcntl
    import termios

    import pyseccomp
    from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, Arg

    calls = pyseccomp.SyscallFilter(ERRNO(errno.EPERM))

    def add(action: int, name: str, *conditions: Arg) -> None:
        # Not every architecture has every call.
        if pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, name) >= 0:
            calls.add_rule(action, name, *conditions)

    for name in _ALLOWED.split():
        add(ALLOW, name)
    for name in _SAID_TO_BE_MISSING.split():
        add(ERRNO(errno.ENOSYS), name)
    for name in ("kill", "tgkill"):
        add(ALLOW, name, Arg(0, EQ, os.getpid()))
    add(ALLOW, "clone", Arg(0, MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    add(ALLOW, "prlimit64", Arg(0, EQ, 0))
    # Memory that is both shared and anonymous would not count towards the limit.
    for flag in (_MAP_SHARED, _MAP_ANONYMOUS):
        add(ALLOW, "mmap", Arg(3, MASKED_EQ, flag, 0))
    for option in _NAMING_A_THREAD:
        add(ALLOW, "prctl", Arg(0, EQ, option))
    # Not locks, nor F_SETOWN, which has the kernel signal another process.
    for command in (fcntl.F_DUPFD, fcntl.F_DUPFD_CLOEXEC, fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_SETFL):
        add(ALLOW, "fcntl", Arg(1, EQ, command))
    for request in (termios.FIONBIO, termios.FIONREAD, termios.FIOCLEX, termios.FIONCLEX, termios.TCGETS):
        add(ALLOW, "ioctl", Arg(1, EQ, request))
    calls.load()
