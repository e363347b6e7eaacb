"""Programs that start often: forks of a Python, and Java with an archive of its classes."""

import json
import os
import shutil
import subprocess
import sys
import textwrap

import psutil
import pytest

from tiltyard.runner.programs.commands.buffering import line_buffered
from tiltyard.runner.programs.commands.launch import Launch
from tiltyard.runner.programs.processes import class_archives, fork_servers, short_games
from tiltyard.runner.programs.processes.process import start
from tiltyard.runner.programs.processes.supervisor import Supervisor

# A fork keeps the command line of its server.
IS_FORK = "print(b'fork_server_main' in open('/proc/self/cmdline', 'rb').read())"


@pytest.fixture
def play(tmp_path, monkeypatch):
    """Runs a program to its end, and gives its lines, its stderr and its exit status."""
    monkeypatch.setattr(short_games, "LONGEST_GAP_SECONDS", 600)
    monkeypatch.setattr(fork_servers, "FEWEST_STARTS", 2)
    before, supervisor = set(psutil.Process().children(recursive=True)), Supervisor()

    def play(*arguments, folder=tmp_path, **variables):
        launch = line_buffered(Launch(arguments, variables, str(folder)))
        process = start(supervisor, {0: launch})[0]
        process.send(b"a prompt\n")
        output, status = process.read_to_end(60, 1 << 20)
        supervisor.sweep()
        process.close()
        return output.decode().splitlines(), process.stderr.tail, status

    yield play
    family = set(psutil.Process().children(recursive=True)) - before
    supervisor.dismiss()
    assert not any(process.is_running() for process in family)


def script(folder, code, name="bot.py"):
    folder.mkdir(exist_ok=True)
    (folder / name).write_text(f"{textwrap.dedent(code)}\n{IS_FORK}\n")
    return sys.executable, name


SEEN = """
    '''A docstring.'''
    import atexit, os, pickle, signal, sys, threading
    from dataclasses import dataclass

    @dataclass
    class Own:
        size: int = 1

    print(input(), sys.argv, sys.path, __name__, __file__, __doc__, __spec__, sorted(globals()))
    print(os.getcwd(), sorted(os.environ.items()), os.listdir('/proc/self/fd'))
    print(os.getpgrp() == os.getpid(), signal.getsignal(signal.SIGINT), sys.stdout.write_through)
    print(pickle.loads(pickle.dumps(Own())), sys.stdin.seekable(), sys.stdin.encoding)
    atexit.register(lambda: print('at exit', file=sys.stderr))
    threading.Timer(0.01, lambda: print('a late thread', file=sys.stderr)).start()
"""


def test_a_fork_sees_what_a_new_python_sees(play, tmp_path):
    command = *script(tmp_path / "a bot", SEEN), "two words", "é"
    started, forked = (play(*command, folder=tmp_path / "a bot", GENE="1.5") for _ in range(2))
    assert (started[0].pop(), forked[0].pop()) == ("False", "True")
    assert forked == started and started[1:] == ("a late thread\nat exit\n", 0)


@pytest.mark.parametrize("ending", ["1 / 0", "exit(3)", "exit('why')", "os.kill(os.getpid(), 11)"])
def test_a_fork_ends_as_a_new_python_does(play, tmp_path, ending):
    command = script(tmp_path, f"import os\n{IS_FORK}\n{ending}")
    started, forked = play(*command), play(*command)
    assert (started[0], forked[0]) == (["False"], ["True"])
    assert forked[1:] == started[1:] and started[2]


def test_forks_share_no_state_no_genes_and_no_random_numbers(play, tmp_path, monkeypatch):
    monkeypatch.setattr(fork_servers, "MOST_FORKS", 2)
    code = """
        import json, os, random, sys
        import numpy.random
        random.games = getattr(random, 'games', 0) + 1
        own = random.games, os.environ['GENE'], open('table').read()
        print(json.dumps([own, random.random(), numpy.random.rand(), hash('a')]))
    """
    games = []
    for gene in "abcde":
        command = script(folder := tmp_path / f"bot.genome-{gene}", code)
        (folder / "table").write_text(gene)
        said, is_fork = play(*command, folder=folder, GENE=gene)[0]
        assert is_fork == str(gene != "a")
        games.append(json.loads(said))
        shutil.rmtree(folder)
    own, numbers, numpy_numbers, hashes = zip(*games, strict=True)
    assert own == tuple([1, gene, gene] for gene in "abcde")
    assert len({*numbers}) == len({*numpy_numbers}) == 5
    assert len({*hashes}) == 3 or "PYTHONHASHSEED" in os.environ


def test_a_script_that_a_fork_would_change_starts_as_usual(play, tmp_path):
    (tmp_path / "heapq.py").write_text("OWN = 'own'")
    hides_a_module = script(tmp_path, "import heapq; print(heapq.OWN)")
    assert [play(*hides_a_module)[0] for _ in range(3)] == [["own", "False"]] * 3
    plain = script(tmp_path, "", "plain.py")
    assert [play(*plain, PYTHONPATH="lib")[0] for _ in range(3)] == [["False"]] * 3
    assert [play(plain[0], "-O", plain[1])[0] for _ in range(3)] == [["False"]] * 3


def test_what_a_fork_leaves_behind_ends_with_its_game(play, tmp_path):
    code = "from subprocess import *\nprint(Popen(['setsid', 'sleep', '600'], stdout=DEVNULL).pid)"
    command = script(tmp_path, code)
    pid, is_fork = [play(*command) for _ in range(3)][-1][0]
    assert is_fork == "True" and not psutil.pid_exists(int(pid))


def test_a_killed_server_costs_no_game(play, tmp_path):
    command = script(tmp_path, "")
    assert [play(*command)[0] for _ in range(2)] == [["False"], ["True"]]
    family = psutil.Process().children(recursive=True)
    [server] = [one for one in family if "fork_server_main" in " ".join(one.cmdline())]
    server.kill()
    assert play(*command) == (["False"], "", 0)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("javac"), reason="needs a JDK")
def test_java_takes_its_classes_from_an_archive(play, tmp_path, monkeypatch):
    monkeypatch.setattr(class_archives, "LISTING_START", 1)
    monkeypatch.setattr(class_archives, "ARCHIVING_START", 2)
    main = "System.out.println(new java.util.Scanner(System.in).nextLine());"
    (tmp_path / "Bot.java").write_text(
        f"class Bot {{ public static void main(String[] a) {{ {main} }} }}"
    )
    subprocess.run(
        "javac -d own Bot.java && jar cfe bot.jar Bot -C own .",
        shell=True,
        cwd=tmp_path,
        check=True,
    )

    def shared(*words):
        assert play("java", "-Xlog:class+load:file=log", *words) == (["a prompt"], "", 0)
        log = (tmp_path / "log").read_text()
        return [f" {name} source: shared" in log for name in ("java.util.Scanner", "Bot")]

    assert [shared("-jar", "bot.jar") for _ in range(2)] == [[False, False], [True, True]]
    assert [shared("-cp", "own", "Bot") for _ in range(2)] == [[False, False], [True, False]]
    os.utime(tmp_path / "bot.jar", (0, 0))
    assert shared("-jar", "bot.jar") == [False, False], "an archive that no longer fits"
