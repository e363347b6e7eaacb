"""Every mistake gets its cause and cure, before anything starts."""

import pytest

from tiltyard.ai.errors import InputError
from tiltyard.evolution.kinds.registry import set_up
from tiltyard.evolution.spec.experiment import Experiment


def checked(game, kind="train", **settings):
    return set_up(kind, Experiment.load(game, **settings))


@pytest.mark.parametrize(
    ("keys", "genes", "message"),
    [
        ("gamess = 4", "", r"duel.toml: unknown key 'gamess'. Did you mean 'games'\?"),
        ("Games = 4", "", r"Did you mean 'games'\?"),
        ("folder = '/'", "", "unknown key 'folder'"),
        ("games = 0", "", "games is 0, but must be greater than or equal to 1"),
        ("games = 1.5", "", "games is 1.5, but must be a valid integer"),
        ("games = 3_000_000_000", "", "less than or equal to 2000000000"),
        ("players = 17", "", "players is 17, but must be less than or equal to 16"),
        ("optimizer = 'genetik'", "", r"Did you mean 'genetic'\?"),
        (
            "[genetic]\nmutaton = 1",
            "",
            r"\[genetic\]: unknown key 'mutaton'. Did you mean 'mutation'",
        ),
        ("[limits]\ntern = 1", "", r"\[limits\]: unknown key 'tern'. Did you mean 'turn'"),
        ("sprt = [5, 0]", "", "first SPRT bound must be below the second"),
        (f"opponents = {['default'] * 65}", "", "at most 64"),
        ("parallel_games = 20_000_001", "", "less than or equal to 20000000"),
        ("min_workers = 3\nmax_workers = 2", "", "min_workers is above max_workers"),
        ("files = ['gone.txt']", "", "nothing in .* matches 'gone.txt'"),
        ("files = ['../x']", "", "must lie inside"),
        ("games = ", "", r"not valid TOML: .*line 2"),
        ("a = " + "[" * 5000, "", "not valid TOML"),
        ("#" * 2**20, "", "over the limit of 1 MiB"),
        ("", "x = {default = 9, min = 0, max = 5}", "gene x: the default is 9, but .* from 0 to 5"),
        ("", "x = {default = 1, min = 0, mx = 5}", r"gene x: unknown key 'mx'. Did you mean 'max'"),
        ("", "x = {default = 1, min = 0}", "gene x: `max` is missing"),
        ("", "x = {default = 1, min = 0, max = 5, scale = 'log'}", "both above or both below 0"),
        ("", "x = {default = 1, min = 5, max = 0}", "min 5 is above max 0"),
        ("", "x = {default = 1.5, min = 0, max = 5, type = 'int'}", "must be a whole number"),
        ("", "x = {default = 'c', choices = ['a', 'b']}", "must be one of: a, b"),
        ("", "x = nan", "gene x: .*finite"),
        ("", "x = 'text'", "gene x: give a number"),
        ("", "\n".join(f"x{i} = 1" for i in range(1001)), "at most 1000"),
    ],
    ids=lambda text: text[:24],
)
def test_a_faulty_experiment_is_explained(experiment, keys, genes, message):
    with pytest.raises(InputError, match=message):
        checked(experiment(keys, genes=f"[genes]\n{genes}"))


@pytest.mark.parametrize(
    ("game", "settings", "message"),
    [
        ("gost", {}, r"unknown game 'gost'. Did you mean 'ghost'\?"),
        ("ghost", {"bot": "quik"}, r"Did you mean 'quick'\?"),
        ("ghost", {"players": 3}, "ghost is for 2 players, not 3"),
        ("ghost", {"options": {"speed": 1}}, "unknown option 'speed'"),
        ("ghost", {"genes": {"enemy_atack_cost": 3}}, r"Did you mean 'enemy_attack_cost'\?"),
        ("ghost", {"genes": {"enemy_attack_cost": {"max": 1e9}}}, "bounds must lie within"),
        ("gone.toml", {}, "cannot read gone.toml: No such file"),
        ("gone.py:play", {}, "gone.py, which does not exist"),
        ("duel.py:ploy", {}, r"unknown function 'ploy'. Did you mean 'play'\?"),
    ],
)
def test_a_faulty_game_is_explained(experiment, game, settings, message):
    experiment()
    with pytest.raises(InputError, match=message):
        checked(game, **settings)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"genes": {"enemy_atack_cost": 8}}', r"g.json: unknown gene .* 'enemy_attack_cost'\?"),
        ('{"genes": {"enemy_attack_cost": -1}}', r"is -1, but must be a number from \S+ to \d+"),
        ('{"genes": {"enemy_attack_cost": NaN}}', "is nan, but must be a number"),
        ('{"genes": {"enemy_attack_cost": "8,5"}}', "is '8,5', but must be a number"),
        (
            '{"genes": {"enemy_attack_cost": [1]}}',
            "enemy_attack_cost is .* must be a finite number",
        ),
        ('{"genes": {"a": 1, "a": 2}}', "'a' stands twice"),
        ('{"gens": {}}', r"Did you mean 'genes'\?"),
        ('{"game": "risk", "genes": {}}', "a genome for risk, not for ghost"),
        ('{"genes": {},}', "not valid JSON: .*line 1"),
        ("[]", "must be a valid dictionary"),
        ("[" * 100_000, "not valid JSON"),
    ],
    ids=lambda text: text[:30],
)
def test_a_faulty_genome_is_explained(tmp_path, text, message):
    (tmp_path / "g.json").write_text(text)
    with pytest.raises(InputError, match=message):
        checked("ghost", "match", entrants=[tmp_path / "g.json", "default"])


def test_files_saved_on_windows_are_the_same_run(experiment):
    path = experiment('from = "old.json"')
    (path.parent / "old.json").write_text('{\n"genes": {"power": 2}\n}')
    clean = checked(path).run_id
    for file in (path, path.parent / "old.json"):
        file.write_text("\n" + file.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert checked(path).run_id == clean


def test_a_bare_number_gets_bounds_from_its_size_and_sign(experiment):
    genes = checked(experiment(genes="[genes]\na = 2.0\nb = -8.0\nc = 0.0\nd = 6\ne = true"))
    assert [(g.min, g.max, g.type, g.scale) for g in genes.players[0].bot.genes.values()] == [
        (0.5, 8, "float", "log"),
        (-32, -2, "float", "log"),
        (-1, 1, "float", "linear"),
        (2, 24, "int", "log"),
        (0, 1, "choice", "linear"),
    ]


def test_openbench_lines_declare_genes_from_a_file_or_in_place(experiment):
    line = "margin, int, 100, 50, 200, 8, 0.002"
    path = experiment('openbench = "spsa.txt"', genes="")
    (path.parent / "spsa.txt").write_text(line)
    from_file = checked(path)
    gene = from_file.players[0].bot.genes["margin"]
    assert (gene.default, gene.min, gene.max, gene.c_end) == (100, 50, 200, 8)
    assert checked(experiment(f'openbench = "{line}"', genes="")).run_id == from_file.run_id


def test_labels_name_players_and_never_repeat():
    players = checked("Ghost", "league", entrants=["old=quick", "quick", "QUICK"]).players
    assert [player.label for player in players] == ["old", "quick", "quick#2"]


def test_paths_start_at_the_file_but_those_in_flags_at_the_working_folder(experiment, monkeypatch):
    path = experiment('from = "g.json"')
    (path.parent / "g.json").write_text('{"genes": {"depth": 1}}')
    (path.parent.parent / "g.json").write_text('{"genes": {"depth": 2}}')
    monkeypatch.chdir(path.parent.parent)
    assert checked(path).players[0].genome[1] == 1
    assert checked(path, start="g.json").players[0].genome[1] == 2


def test_identity_is_the_experiment_its_seed_and_the_games_code(experiment):
    path = experiment(code="import rules\nplay = rules.load()")
    folder = path.parent
    (folder / "rules.py").write_text("import os")
    same = checked(path).run_id
    for name in ("train.log", "plot.py", "champion.json"):
        (folder / name).write_text("import os")
    assert checked(path, workers=7, address="x:1", games=50, optimizer="auto").run_id == same
    assert list(checked(path).files.contents) == ["duel.py", "rules.py"]
    others = {checked(path, seed=1).run_id, checked(path, optimizer="spsa").run_id}
    (folder / "rules.py").write_text("import sys")
    assert len({*others, checked(path).run_id} - {same}) == 3


def test_a_league_past_its_limit_is_refused():
    with pytest.raises(InputError, match="from 2 to 256 players, not 257"):
        checked("ghost", "league", entrants=["quick"] * 257)


def test_files_past_their_limit_are_refused_unread(experiment):
    path = experiment("files = ['huge.bin']")
    with path.with_name("huge.bin").open("wb") as file:
        file.truncate(2**40)  # sparse, so it takes no room
    with pytest.raises(InputError, match="512 MiB"):
        checked(path)


@pytest.mark.parametrize(("seconds", "deterministic"), [(0, True), (0.1, False)])
def test_a_bot_that_searches_by_the_clock_is_not_deterministic(seconds, deterministic):
    setup = checked("pentago", "match", entrants=["default", {"seconds": seconds}])
    assert setup.needs.deterministic == deterministic
