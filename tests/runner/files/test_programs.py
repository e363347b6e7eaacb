"""A program plays with all that it would find at home, and that is what identifies it."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tiltyard.analytics.store.locations import open_store
from tiltyard.evolution.api import InputError, league, match, train
from tiltyard.evolution.inspect.check import check
from tiltyard.evolution.kinds.arena import founding, standings
from tiltyard.evolution.kinds.registry import set_up
from tiltyard.evolution.spec.experiment import Experiment
from tiltyard.evolution.spec.observing import observed
from tiltyard.runner.files import copy

pytestmark = pytest.mark.slow
needs_gcc = pytest.mark.skipif(not shutil.which("gcc"), reason="needs gcc")

# The bot that prints the greater number wins.
REFEREE = """#!/bin/sh
a=$("$1"); b=$("$2")
echo "{\\"ranks\\": [$((a < b)), $((b < a))], \\"scores\\": [$((a + $3)), $((b + $3))]}"
"""
FALLS_BACK = "#!/bin/sh\nif [ -f {0} ]; then cat {0}; else echo 10; fi"
LATE = "#!/bin/sh\nif [ $TILTYARD_SEED = 77 ] && [ -f {0} ]; then cat {0}; else echo 10; fi"
SOURCE = (
    "import os\nname = 'WEIGHTS'.lower()\nprint(open(name).read() if os.path.exists(name) else 10)"
)
SEEDS = {"seeds": [1, 2, 3, 77], "games": None}


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
        Path(name).chmod(0o755 if text.startswith("#!") else 0o644)


def git(*words):
    person = ("-c", "user.name=A", "-c", "user.email=a@example.com", "-c", "commit.gpgsign=false")
    subprocess.run(["git", *person, *words], check=True, capture_output=True)


def commit(*names):
    git("init", "-q")
    git("add", *names)
    git("commit", "-qm", "A version")


def score(player, opponent="cmd:./old.sh", **settings):
    return match("e.toml", player, opponent, **{"games": 2, "workers": 1} | settings).score


def observe(player):
    return observed(set_up("match", Experiment.load("e.toml", entrants=[player, "cmd:./old.sh"])))


def link_to_library(strength):
    write({"eval.c": f"int strength(void) {{ return {strength}; }}"})
    main = 'int strength(void);\nint main() { printf("%d", strength()); }'
    write({"bot.c": f"#include <stdio.h>\n{main}"})
    subprocess.run(["gcc", "-shared", "-fPIC", "-o", "libeval.so", "eval.c"], check=True)
    if not Path("bot").exists():
        words = ["gcc", "-o", "bot", "bot.c", "-L.", "-leval"]
        subprocess.run([*words, f"-Wl,-rpath,{Path.cwd()}"], check=True)


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    (folder := tmp_path / "my bots").mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=":")
    keys = 'referee = { command = "./ref.sh {P1} {P2} {SEED}", protocol = "json" }'
    write({"e.toml": keys, "ref.sh": REFEREE, "old.sh": "#!/bin/sh\necho 50"})


@pytest.mark.parametrize("name", ["weights", "nets/big/weights", "../weights"])
def test_a_program_has_its_weights_and_is_another_with_other_ones(shared_ray, name):
    write({"new.sh": FALLS_BACK.format(name), name: "90"})
    assert score("cmd:./new.sh") == 1
    write({name: "20"})
    assert score("cmd:./new.sh") == 0


def test_a_program_from_elsewhere_finds_what_lies_beside_it(shared_ray):
    write({"../far/new.sh": FALLS_BACK.format('"$(dirname "$0")/w"'), "../far/w": "90"})
    assert score("cmd:../far/new.sh") == 1


def test_a_link_to_a_program_finds_what_lies_beside_its_target(shared_ray):
    write({"out/new.sh": FALLS_BACK.format('"$(dirname "$(realpath "$0")")/w"'), "out/w": "90"})
    Path("new").symlink_to("out/new.sh")
    assert score("cmd:./new") == 1


def test_a_referee_has_its_own_files(shared_ray):
    write(
        {
            "ref.sh": REFEREE.replace("b=$(", "b=$(cat bonus)$("),
            "bonus": "9",
            "new.sh": "#!/bin/sh\necho 90",
        }
    )
    assert score("cmd:./new.sh") == 0.5


def test_two_sources_of_one_code_each_have_their_own_weights(shared_ray):
    write({"a/bot.py": SOURCE, "a/weights": "90", "b/bot.py": SOURCE, "b/weights": "80"})
    assert score("src:a/bot.py", "src:b/bot.py") == 1


def test_a_marked_source_has_its_weights_in_every_genome(shared_ray):
    write(
        {
            "bot.py": "import sys\nX = 1  # tune: 0..9\nprint(X + int(open('W'.lower()).read()))",
            "w": "5",
        }
    )
    assert train("e.toml", bot="src:bot.py", games=8, workers=1).errors == 0


def test_a_commit_has_its_own_weights_or_else_those_that_git_ignores(shared_ray):
    write({"bot.py": SOURCE, "weights": "90"})
    commit("bot.py")
    assert score("git:HEAD:bot.py", "src:bot.py") == 0.5
    commit("weights")
    write({"weights": "80"})
    commit("weights")
    assert score("git:HEAD~1:bot.py", "git:HEAD:bot.py") == 1
    assert score("git:HEAD~2:bot.py") == 0, "that commit had none, and today's are tracked"


@pytest.mark.parametrize("files", [[], ["weights"]])
def test_a_commit_of_a_command_has_the_weights_that_git_ignores(shared_ray, files):
    write({"new.sh": FALLS_BACK.format("weights"), "weights": "90", ".gitignore": "weights"})
    commit("new.sh", ".gitignore")
    assert score("git:HEAD", command="./new.sh", files=files) == 1


@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
def test_a_bot_in_javascript_has_its_packages_and_its_data(shared_ray):
    module = "module.exports = require('fs').readFileSync(__dirname + '/w', 'utf8')"
    write({"node_modules/brain/index.js": module, "node_modules/brain/w": "90"})
    write({"bot.js": "console.log(require('brain'))"})
    assert score("cmd:node bot.js") == 1


def test_a_source_that_plays_outside_any_run_has_its_weights():
    write({"bot.py": SOURCE, "weights": "90"})
    command = [sys.executable, "-m", "tiltyard.cli", "bot", "ghost", "src:bot.py"]
    assert subprocess.check_output(command, stdin=subprocess.DEVNULL, text=True) == "90\n"


@needs_gcc
def test_a_commit_never_plays_what_was_compiled_in_the_working_tree():
    link_to_library(90)
    write({"run.sh": "#!/bin/sh\nexec ./bot"})
    commit("run.sh")
    with pytest.raises(InputError, match="uses bot, which was compiled in the working tree"):
        score("git:HEAD", command="./run.sh")


@pytest.mark.parametrize("player", ["cmd:./new.sh", "src:bot.py", "git:HEAD:bot.py"])
def test_a_file_that_is_first_opened_late_is_taken_along(shared_ray, player):
    late = SOURCE.replace("if os", "if os.environ['TILTYARD_SEED'] == '77' and os")
    write({"new.sh": LATE.format("weights"), "bot.py": late, "weights": "90"})
    commit("bot.py")
    assert score(player, **SEEDS) == 1 / 4


def test_placeholders_work_on_a_disk_that_records_no_access_times(
    tmp_path, monkeypatch, play_arena
):
    records = copy._records_reading
    monkeypatch.setattr(copy, "_records_reading", lambda f: str(f) == "/dev/shm" and records(f))
    write(
        {
            "new.sh": FALLS_BACK.format("w").replace("if [", "if [ $TILTYARD_SEED != 0 ] && ["),
            "w": "90",
        }
    )
    founding.new(store := open_store(tmp_path / "arena"), "e.toml")
    founding.add(store, ["new=cmd:./new.sh", "cmd:./old.sh", "cmd:echo 5"], Path.cwd())
    play_arena(store, 20)
    reasons = {s.player: s.reason for s in standings.show(store).standings}
    assert reasons["new"].startswith("a game needs w, ")
    for link in tmp_path.rglob(copy.PLACEHOLDERS):
        shutil.rmtree(link.readlink())


@needs_gcc
def test_a_shared_library_identifies_its_program(shared_ray):
    for strength in (90, 10):
        link_to_library(strength)
        assert score("cmd:./bot") == (strength > 50)


@pytest.mark.parametrize("command", ["mybot", "./wrapper.sh"])
def test_a_program_on_the_path_identifies_its_player_alone(command):
    write({"wrapper.sh": "#!/bin/sh\nexec mybot"})
    setups = []
    for strength in (90, 10):
        write({"../bin/mybot": f"#!/bin/sh\necho {strength}"})
        setups.append(observe(f"cmd:{command}"))
    new, old = setups[0].identity["players"]
    assert [*new["outside"]] == [str(Path("../bin/mybot").resolve())]
    assert "outside" not in old | setups[0].identity
    assert setups[0].run_id != setups[1].run_id


def test_a_league_goes_on_when_a_player_with_files_of_its_own_joins(shared_ray):
    write({"new.sh": FALLS_BACK.format("weights"), "weights": "90"})
    first = league("e.toml", "cmd:./old.sh", "cmd:echo 5", games=2, workers=1)
    second = league("e.toml", "cmd:./old.sh", "cmd:echo 5", "new=cmd:./new.sh", workers=1)
    assert (second.run, second.standings[0].player) == (first.run, "new")


@needs_gcc
@pytest.mark.parametrize("kind", ["weights", "library", "path", "module"])
def test_an_arenas_bot_stays_what_it_was_when_it_was_added(tmp_path, play_arena, kind):
    def make(strength):
        if kind == "library":
            link_to_library(strength)
        write({"new.sh": FALLS_BACK.format("w"), "w": str(strength)})
        write({"../bin/mybot": f"#!/bin/sh\necho {strength}", "../lib/mine.py": f"X = {strength}"})
        path = f"import sys\nsys.path.append({str(tmp_path / 'lib')!r})"
        write({"b.py": f"{path}\nfrom mine import X\nprint(X)"})
        return {
            "weights": "./new.sh",
            "library": "./bot",
            "path": "mybot",
            "module": "python3 b.py",
        }[kind]

    founding.new(store := open_store(tmp_path / "arena"), "e.toml")
    for label, strength in {"v1": 900, "v2": 10}.items():
        founding.add(store, [f"{label}=cmd:{make(strength)}"], Path.cwd())
    play_arena(store, 8)
    result = standings.show(store)
    assert ([s.player for s in result.standings], result.head_to_head[0][1]) == (["v1", "v2"], 1)


def test_an_arenas_bot_is_benched_when_a_file_by_its_absolute_path_changes(tmp_path, play_arena):
    write({"new.sh": FALLS_BACK.format(tmp_path / "w"), "../w": "90"})
    founding.new(store := open_store(tmp_path / "arena"), "e.toml")
    founding.add(store, ["new=cmd:./new.sh", "cmd:./old.sh", "cmd:echo 5"], Path.cwd())
    write({"../w": "10"})
    play_arena(store, 20)
    [new] = [s for s in standings.show(store).standings if s.player == "new"]
    assert (new.status, new.games) == ("benched", 0)
    assert f"{tmp_path}/w, which is not what it was" in new.reason


def test_no_secret_is_stored_in_an_arena(tmp_path):
    write(
        {"new.sh": FALLS_BACK.format("w"), "w": "90", "id_rsa": "SECRET", "keys/a.json": "SECRET"}
    )
    founding.new(store := open_store(tmp_path / "arena"), "e.toml")
    Path("w").chmod(0o600)
    founding.add(store, ["cmd:./new.sh"], Path.cwd())
    stored = {file.read_bytes(): file for file in (tmp_path / "arena/contents").iterdir()}
    assert stored[b"90"].stat().st_mode & 0o777 == 0o600
    assert not any(b"SECRET" in data for data in stored)


def test_check_plays_with_the_same_files():
    write({"new.sh": "#!/bin/sh\ncat weights || echo none >&2", "weights": "90"})
    assert check(Experiment.load("e.toml"), "cmd:./new.sh").stderr == {}


def test_an_engine_that_cannot_start_without_its_network_is_tuned(engines, shared_ray):
    Path("engine.py").write_text("open('tiny' + '.nnue').read()\n" + Path("engine.py").read_text())
    Path("tiny.nnue").write_text("weights")
    assert train(engines(keys='tune = ["Hash"]'), games=8, workers=1).errors == 0


@pytest.mark.parametrize("player", ["cmd:./new.sh", "src:new.py"])
def test_a_file_that_is_first_opened_late_by_its_absolute_path_identifies_the_run(
    shared_ray, tmp_path, player
):
    source = f"import os\nlate = os.environ['TILTYARD_SEED'] == '77'\nname = '{tmp_path}/w'\n"
    source += "import time; time.sleep(0.1); print(open(name).read() if late else 10)"
    write({"new.sh": LATE.format(tmp_path / "w") + "\nsleep 0.1", "new.py": source})
    runs = []
    for strength, expected in ((90, 0.25), (90, 0.25), (20, 0)):
        write({"../w": str(strength)})
        runs.append(result := match("e.toml", player, "cmd:./old.sh", workers=1, **SEEDS))
        assert result.score == expected
    assert runs[0].run == runs[1].run != runs[2].run


def test_a_record_that_a_program_keeps_late_is_no_input(shared_ray, tmp_path):
    state = tmp_path / "state"
    keeping = f"cat {state} > {state}.new; echo x >> {state}.new; mv {state}.new {state}"
    write({"new.sh": f"#!/bin/sh\nsleep 0.1\n[ $TILTYARD_SEED -gt 1 ] && {{ {keeping}; }}\necho 9"})
    state.write_text("")
    runs = {match("e.toml", "cmd:./new.sh", "cmd:./old.sh", workers=1, **SEEDS).run for _ in "ab"}
    assert len(runs) == 1


@needs_gcc
@pytest.mark.parametrize("player", ["cmd:./new.sh", "src:new.c", "cmd:./new"])
def test_a_variable_that_a_program_reads_identifies_it_and_no_other_does(monkeypatch, player):
    code = '#include <stdio.h>\n#include <stdlib.h>\nint main() { puts(getenv("SKILL") ?: "1"); }'
    write({"new.sh": "#!/bin/sh\necho ${SKILL:-1}", "new.c": code})
    subprocess.run(["gcc", "-o", "new", "new.c"], check=True)
    ids = [observe(player).run_id]
    for name, value in (("MY_SECRET", "a"), ("SKILL", "90"), ("SKILL", "10")):
        monkeypatch.setenv(name, value)
        ids.append(observe(player).run_id)
    assert ids[0] == ids[1] and len(set(ids)) == 3
    write({"e.toml": Path("e.toml").read_text() + '\nfiles = ["!$SKILL"]'})
    assert observe(player).run_id == ids[0]


def test_an_arenas_bot_is_benched_without_the_variable_that_it_was_added_with(
    tmp_path, play_arena, monkeypatch
):
    write({"new.sh": "#!/bin/sh\necho ${SKILL:-1}"})
    founding.new(store := open_store(tmp_path / "arena"), "e.toml")
    with monkeypatch.context() as patch:
        patch.setenv("SKILL", "90")
        founding.add(store, ["new=cmd:./new.sh", "cmd:./old.sh", "cmd:echo 5"], Path.cwd())
    play_arena(store, 20)
    [new] = [s for s in standings.show(store).standings if s.player == "new"]
    assert new.games == 0 and "$SKILL, which is not set" in new.reason


@needs_gcc
@pytest.mark.parametrize("name", ["new.py", "new.c"])
def test_a_file_that_a_source_only_names_is_not_stored(tmp_path, play_arena, name):
    embedding = r'asm(".data; net: .incbin \"net.txt\"; .byte 0; .text"); extern char net[];'
    in_c = f'#include <stdio.h>\n{embedding} char *a = "net.txt", *b = "credentials.json";\n'
    write({"new.c": in_c + "int main() { puts(net); }", "net.txt": "90"})
    write({"new.py": "UPLOADS_WITH = 'credentials.json'\nprint(open('net.txt').read())"})
    write({"credentials.json": "SECRET"})
    founding.new(store := open_store(tmp_path / "arena"), "e.toml")
    founding.add(store, [f"src:{name}", "cmd:./old.sh"], Path.cwd())
    assert not any(b"SECRET" in f.read_bytes() for f in (tmp_path / "arena/contents").iterdir())
    play_arena(store, 4)
    assert standings.show(store).standings[0].player == "new"
