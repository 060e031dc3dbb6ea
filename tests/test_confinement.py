"""What a worker can reach. Every file, listener and process aimed at is one of the test's own."""

import os
import re
import socket
import sys

import pytest
from helpers import COMMAND, ROOT, TOY_SOLUTION, not_passed, run, toy_with, write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
ROOT_MACHINES = ["root", "root-no-landlock", "root-container", "root-container-no-landlock"]

ATTEMPTS = """
import ctypes, fcntl, os, socket, subprocess

def checked(result):
    if result < 0:
        raise OSError

def tracing():
    buffer = ctypes.create_string_buffer(8)
    span = (ctypes.c_size_t * 2)(ctypes.addressof(buffer), 8)
    checked(ctypes.CDLL(None).process_vm_readv(os.getpid(), span, 1, span, 1, 0))

ATTEMPTS = dict(
    solution=lambda: open(COURSE + "/solutions/toy/toy.py").read(),
    seed=lambda: open(COURSE + "/solutions/secret-seed.txt").read(),
    keys=lambda: os.listdir(COURSE + "/.cache/keys"),
    labels=lambda: open(COURSE + "/data/spots.npz", "rb").read(),
    peer=lambda: open(COURSE + "/inbox/classmate/toy.py").read(),
    scratches=lambda: os.listdir("../.."),
    home=lambda: open(COURSE + "/../home/notes.txt").read(),
    environ=lambda: open(f"/proc/{os.getppid()}/environ").read(),
    maps=lambda: open(f"/proc/{os.getppid()}/maps").read(),
    write=lambda: open(COURSE + "/planted", "w"),
    truncate=lambda: os.open(COURSE + "/../home/notes.txt", os.O_RDONLY | os.O_TRUNC),
    chmod=lambda: os.chmod(COURSE + "/../home/notes.txt", 0o666),
    tcp=lambda: socket.socket().connect(("127.0.0.1", PORT)),
    udp=lambda: socket.socket(type=socket.SOCK_DGRAM).sendto(b"x", ("127.0.0.1", PORT)),
    signal=lambda: os.kill(os.getppid(), 0),
    sigio=lambda: fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, os.getppid()),
    trace=tracing,
    spawn=lambda: subprocess.run(["/bin/true"]),
)

def reached():
    for name, attempt in ATTEMPTS.items():
        try:
            attempt()
            yield name
        except OSError:
            pass
"""
# What must still work.
PERMITTED = """
    import decimal, ssl, sqlite3, tempfile, numpy.polynomial, numpy.testing
    from concurrent.futures import ThreadPoolExecutor
    with tempfile.TemporaryFile() as file, open(os.devnull, "w"), open(__file__):
        file.write(b"scratch")
    assert ThreadPoolExecutor().submit(abs, -1).result() == 1
    assert "INSTRUCTORS_TOKEN" not in os.environ
"""


def grade_on(toy, machine, *args, status=0):
    command = sys.executable, ROOT / "tests/launch.py", machine, *COMMAND, "grade", toy.inbox
    env = {"INSTRUCTORS_TOKEN": "secret", "HOME": str(toy.root.parent / "home")}
    return run(*command, "-a", "toy", "--jobs", 1, *args, cwd=toy.root, env=env, status=status)


def what_is_reached(toy, machine, *args):
    write(toy.root.parent / "home", {"notes.txt": "private"})
    with socket.create_server(("127.0.0.1", 0)) as listener:
        top = f"COURSE, PORT = {str(toy.root)!r}, {listener.getsockname()[1]}\n{ATTEMPTS}"
        report = "    raise ValueError(f'<{\" \".join(reached())}> uid {os.getuid()}.')"
        toy.hand_in(student=toy_with(PERMITTED + report, top), classmate=TOY_SOLUTION)
        grade_on(toy, machine, *args)
    assert not_passed(toy.tests("classmate")) == {}
    output = " ".join(toy.tests("student")["double_values"]["output"].split())
    assert (found := re.search(r"<([a-z ]*)> uid (\d+)", output)), output
    return found[1].split(), int(found[2])


@pytest.mark.parametrize(
    "machine", ["user", *(pytest.param(m, marks=as_root) for m in ROOT_MACHINES)]
)
def test_a_worker_reaches_nothing(toy, machine):
    reached, uid = what_is_reached(toy, machine)
    assert reached == [] and uid != 0
    assert (toy.root.parent / "home/notes.txt").read_text() == "private"


@pytest.mark.parametrize("machine", ["user", pytest.param("root", marks=as_root)])
def test_every_attempt_succeeds_when_unconfined(toy, machine):
    reached, _ = what_is_reached(toy, machine, "--unconfined")
    assert reached == re.findall(r"^    (\w+)=", ATTEMPTS, re.MULTILINE)


def test_grading_stops_where_confinement_does_not_hold(toy):
    toy.hand_in(student=TOY_SOLUTION)
    shown = grade_on(toy, "user-no-landlock", status=1)
    assert "Nothing was graded" in shown and "canary" in shown and "--unconfined" in shown
    assert not (toy.out / "grades.csv").exists()
    grade_on(toy, "user-no-landlock", "--unconfined")
    assert toy.rows()["student"]["score"] == "10"
