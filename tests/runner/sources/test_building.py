"""`src:FILE`, with real compilers."""

import pickle
import platform
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tiltyard.ai.errors import InputError
from tiltyard.evolution.inspect.check import check
from tiltyard.evolution.spec.experiment import Experiment
from tiltyard.runner.programs.bot import ProgramBot
from tiltyard.runner.sources.project import MAX_CODE_BYTES, Project
from tiltyard.runner.sources.source import Source

pytestmark = pytest.mark.slow
HELLO = '#include <stdio.h>\nint main() { puts("hello"); }'
# Bots of Ghost that read each turn and wait.
WAITING = {
    "c": """
        #include <stdio.h>
        int main() {
            char s[99];
            for (int n, m, turn = 0; fgets(s, 99, stdin); turn++) {
                for (sscanf(s, "%d", &n), m = 0; turn && m < n; m++) fgets(s, 99, stdin);
                if (turn > 1) puts("WAIT"), fflush(stdout);
            }
        }""",
    "cpp": """
        #include <iostream>
        int main() {
            std::string s;
            for (int turn = 0; getline(std::cin, s); turn++) {
                for (int n = turn ? stoi(s) : 0; n--;) getline(std::cin, s);
                if (turn > 1) std::cout << "WAIT" << std::endl;
            }
        }""",
    "rs": """
        fn main() {
            let mut lines = std::io::stdin().lines().map(Result::unwrap).skip(1);
            for turn in 0.. {
                lines.nth(0).map(|n| lines.nth(n.parse::<usize>().unwrap() - 1)).unwrap();
                if turn > 0 { println!("WAIT") }
            }
        }""",
    "java": """
        class Player {
            public static void main(String[] a) throws Exception {
                var in = new java.io.BufferedReader(new java.io.InputStreamReader(System.in));
                in.readLine();
                for (int turn = 0; ; turn++) {
                    for (int n = Integer.parseInt(in.readLine()); n > 0; n--) in.readLine();
                    if (turn > 0) System.out.println("WAIT");
                }
            }
        }""",
    "py": """
        input()
        for turn in range(999):
            for _ in range(int(input())):
                input()
            if turn:
                print("WAIT")""",
    "js": """
        readline();
        for (let turn = 0; ; turn++) {
            for (let n = +readline(); n > 0; n--) readline();
            if (turn) console.log("WAIT");
        }""",
}


@pytest.mark.parametrize("suffix", WAITING)
def test_a_source_plays_a_game(suffix, write):
    main = write({f"-my bot's $v2.{suffix}": WAITING[suffix]})
    checked = check(Experiment.load("ghost", limits={"turn": 9, "first_turn": 9}), f"src:{main}")
    assert (checked.error, checked.void, set(checked.answers)) == (None, None, {b"WAIT"})
    assert [path.name for path in Path().iterdir()] == [main]


@pytest.mark.parametrize("suffix", WAITING)
def test_a_mistake_is_refused_in_the_compilers_words(suffix, write, bot):
    main = write({f"bot.{suffix}": "\n".join([WAITING[suffix], "        oops oops ]"])})
    line = len(Path(main).read_text().splitlines())
    with pytest.raises(InputError, match=rf"(?s)does not build.*{main}(:|\", line ){line}\b"):
        bot(f"src:{main}")


PROJECTS = {
    "a header above, and a data file": {
        "src/bot.c": """
            #include <stdio.h>
            #include "../lib/show.h"
            int main() { show(fopen("word.txt", "r")); }""",
        "lib/show.h": "void show(FILE *f) { char s[9]; puts(fgets(s, 9, f)); }",
        "src/word.txt": "hello",
    },
    "packages of Java": {
        "src/my/Bot.java": """
            package my;
            import my.words.*;
            public class Bot {
                public static void main(String[] a) { System.out.println(Word.TEXT); }
            }""",
        "src/my/words/Word.java": """
            package my.words;
            public class Word { public static String TEXT = "hello"; }""",
    },
    "a package of Cargo": {
        "src/main.rs": '#![deny(warnings)]\nfn main() { let X = mine::TEXT; println!("{}", X) }',
        "src/lib.rs": "mod words;\npub use words::TEXT;",
        "src/words/mod.rs": 'pub const TEXT: &str = "hello";',
        "Cargo.toml": '[package]\nname = "mine"\nversion = "0.1.0"\nedition = "2021"',
    },
    "modules of JavaScript": {
        "bot.js": 'import { TEXT } from "./lib/words.js";\nconsole.log(TEXT);',
        "lib/words.js": 'export const TEXT = "hello";',
        "package.json": '{"type": "module"}',
    },
    "a package of Python": {
        "bot.py": "from lib import words\nprint(words.TEXT)",
        "lib/words.py": "TEXT = 'hello'",
    },
}


@pytest.mark.parametrize("name", PROJECTS)
def test_a_source_builds_on_a_node_that_never_saw_its_folder(name, write, printed, folder):
    main = write(PROJECTS[name] | {"notes.txt": "private", "old.c": HELLO})
    source = Project.read(Path(main), main).source({}, {})
    folder.rename(folder.with_name("gone"))
    assert not {"notes.txt", "old.c"} & set(source.files)
    sent = pickle.loads(pickle.dumps(Source.from_bytes(source.to_bytes())))
    assert sent.digest == source.digest
    assert printed(ProgramBot.from_source("sent", sent)) == "hello\n"


def test_a_build_is_repeated_only_when_its_content_or_command_changes(write, bot, tmp_path):
    def builds(flags=""):
        command = f"echo >> '{tmp_path}/count' && gcc {flags} -o bot {{sources}}"
        bot("src:bot.c", languages={"C": {"build": command}})
        return len((tmp_path / "count").read_text())

    write({"bot.c": f'#include "a.h"\n{HELLO}', "a.h": ""})
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(builds, [""] * 3)) == [1, 1, 1]
    write({"a.h": "", "other.h": "int b;"})
    assert builds() == 1
    write({"a.h": "int a;"})
    assert (builds(), builds("-O1")) == (2, 3)
    write({"a.h": ""})
    assert builds() == 3


def test_a_failed_build_is_not_remembered(write, bot, printed, tmp_path):
    languages = {"c": {"build": f"gcc -o bot {{source}} && test -e '{tmp_path}/mended'"}}
    with pytest.raises(InputError, match="status 1"):
        bot(f"src:{write({'bot.c': HELLO})}", languages=languages)
    (tmp_path / "mended").touch()
    assert printed(bot("src:bot.c", languages=languages)) == "hello\n"


def test_the_command_that_starts_a_source_can_be_changed(write, bot, printed):
    write({"bot.py": "import sys\nprint(__debug__, sys.argv[1])"})
    languages = {"python": {"build": "", "run": "python3 -O {source} 'a b'"}}
    assert printed(bot("src:bot.py", languages=languages)) == "False a b\n"


def test_only_the_machine_that_plays_needs_the_compiler(write, bot):
    languages = {"python": {"build": "no-such-compiler {source}"}}
    with pytest.raises(InputError, match=r"(?s)no-such-compiler.*Install"):
        bot(f"src:{write({'bot.py': ''})}", languages=languages)
    assert bot("src:bot.py", languages=languages, address="127.0.0.1:1").source.files


@pytest.mark.parametrize(
    ("spec", "keys", "cause"),
    [
        ("src:", {}, "needs the name of its file"),
        ("src:gone.c", {}, "does not exist"),
        ("src:.", {}, "is a folder"),
        ("src:bot.go", {}, "cmd:COMMAND"),
        ("src:wide.c", {}, "UTF-16"),
        ("src:huge.c", {}, "more code than the limit"),
        ("bot.py", {}, "write src:bot.py"),
        ("src:bot.py", {"languages": {"c++": {}}}, "unknown language"),
        ("src:bot.py", {"languages": {"c": {"biuld": ""}}}, "Did you mean 'build'"),
        ("default", {"source": "bot.py", "command": "./bot"}, "either"),
        ("default", {"source": "bot.c", "build": "gcc -O3 bot.c"}, r"\[languages"),
        ("src:bot.py", {"bot": "src:bot.py"}, "nothing to tune"),
    ],
)
def test_a_mistake_names_its_cause(spec, keys, cause, write, bot):
    write({"bot.py": "", "bot.go": "", "wide.c": HELLO.encode("utf-16")})
    with Path("huge.c").open("wb") as huge:
        huge.truncate(MAX_CODE_BYTES + 1)
    with pytest.raises(InputError, match=cause):
        bot(spec, **keys)


@pytest.mark.parametrize(("language", "compiler"), [("c", "gcc"), ("cpp", "g++")])
def test_a_source_that_never_flushes_plays_even_if_it_is_linked_statically(
    language, compiler, write
):
    main = write({f"bot.{language}": WAITING["c"].replace(", fflush(stdout)", "")})
    static = "-static" if platform.system() == "Linux" else ""
    build = {language: {"build": f"{compiler} {static} -o bot {{sources}}"}}
    assert check(Experiment.load("ghost", languages=build), f"src:{main}").error is None


TARGETED = """
    #undef _GLIBCXX_DEBUG
    #pragma GCC optimize("O3,inline")
    #pragma GCC target("popcnt,sse4.2")  // as on CodinGame
    #include <cstdio>
    #include <nmmintrin.h>
    #include <vector>
    int main() {
        std::vector<int> bits{7};
        printf("%d %d\\n", _mm_popcnt_u32(bits[0]), __LINE__);
    }"""


def test_a_target_pragma_may_stand_above_the_includes(write, bot, printed):
    """Only g++ 13 and later fail on that."""
    names = (f"g++{version}" for version in ("-14", "-13", ""))
    compiler = next(filter(shutil.which, names), None)
    if not compiler or platform.machine() != "x86_64":
        pytest.skip("needs g++ on x86")
    build = {"cpp": {"build": f"{compiler} -std=gnu++20 -O2 -o bot {{sources}}"}}
    assert printed(bot(f"src:{write({'bot.cpp': TARGETED})}", languages=build)) == "3 9\n"


def test_one_file_of_rust_gets_codingames_crates(write, bot, printed, tmp_path, monkeypatch):
    """Cargo takes `rand` from a folder, in place of the network."""
    main = write(
        {
            "my bot.rs": 'use rand::random;\nfn main() { println!("{}", random()) }',
            "../crates/rand/src/lib.rs": "pub fn random() -> u8 { 4 }",
            "../crates/rand/.cargo-checksum.json": '{"files": {}}',
            "../crates/rand/Cargo.toml": """
                package = { name = "rand", version = "0.8.5" }
                features.small_rng = []""",
            "../cargo/config.toml": """
                source.crates-io.replace-with = "here"
                source.here.directory = "crates"
                net.offline = true""",
        }
    )
    monkeypatch.setenv("CARGO_HOME", str(tmp_path / "cargo"))
    assert printed(bot(f"src:{main}")) == "4\n"


@pytest.mark.parametrize(
    ("code", "crates"),
    [
        ("extern crate libc; use {itertools::Itertools, regex};", ["itertools", "libc", "regex"]),
        ("fn f() { ::rand::random(); return chrono::Utc::now() }", ["chrono", "rand"]),
        ("use std::time::Instant; use time::Date;", ["time"]),
        ("use std::time; fn f() { time::Instant::now() }", []),
        ("use std::{io, time::Instant}; // use rand;", []),
        ("use std::{time::{self, Instant}}; fn f(t: time::Duration) {}", []),
        ("use std::*; fn f(t: time::Duration) {}", []),
        ("mod rand {} fn f() { rand::next(); let time = 1; regex::<u8>() }", []),
    ],
)
def test_a_module_is_not_taken_for_a_crate(code, crates):
    Path("bot.rs").write_text(code)
    build = Project.read(Path("bot.rs"), "bot.rs").source({}, {}).build
    assert re.findall(r"\\n(\w+) = ", build.partition("[dependencies]")[2]) == crates
