"""The C++ simulator against the referee's rules: every state, list of legal actions and refusal code."""

import json
import lzma
import random
import shutil
from collections import Counter
from itertools import count

import pytest

from judger_logic.miracle import rules
from judger_logic.miracle.board import BOARD, GRID, mirror
from judger_logic.miracle.cards import ARTIFACT_NAMES, CREATURE_NAMES
from judger_logic.miracle.encoder import Encoder
from judger_logic.miracle.opening import place_opening
from judger_logic.miracle.state import State
from judger_sdk.miracle import Attack, Deck, EndRound, IllegalAction, Move, Simulator, Summon, Surrender, Use
from tests.logic.miracle.games import as_message, cell, init, message, random_decks, self_play
from tests.sdk.cpp import recorded, tables
from tests.sdk.cpp.driver import HERE, SANITIZED, build, first_difference, new_game, spell, spell_all
from tests.support import require

CODES = {
    "not in deck", "no such level", "no free copy", "not enough mana", "artifact not ready", "no such unit",
    "not yours", "not ready", "no attack", "no anti-air", "not a spawn point", "off the board", "abyss",
    "occupied", "too far", "no path", "own target", "bad target", "out of range", "game over",
}  # fmt: skip


def build_driver(folder, compiler, *flags):
    require(shutil.which(compiler), f"{compiler} is not installed")
    return build(folder / compiler, HERE / "driver.cpp", *flags, compiler=compiler)


@pytest.fixture(scope="module")
def driver(tmp_path_factory):
    return build_driver(tmp_path_factory.mktemp("sanitized"), "g++", *SANITIZED, "-O0")  # quickest to build


def wild_action(game, rng):
    """Often illegal, and often only just."""
    units = list(game.units.values())
    friends = [unit for unit in units if unit.camp == game.camp]
    actor = rng.choice(friends if friends and rng.random() < 0.8 else units or [None])
    ids = [0, 1, 2, -1, game.next_id, 2**16 + 3, *game.units, *game.units]
    actor_id = actor.id if actor and rng.random() < 0.95 else rng.choice(ids)
    x, y, _ = actor.pos if actor else (0, 0, 0)
    near = cell(x + rng.randint(-3, 3), y + rng.randint(-3, 3))
    pos = rng.choice([near, near, near, rng.choice(GRID), cell(x + rng.choice([1, 256]), y - 18), (7, -7, 0)])
    card = game.camp if rng.random() < 0.9 else rng.choice(ids)
    summon = Summon(rng.choice(CREATURE_NAMES), rng.choice([1, 1, 1, 2, 3, 0, 5]), pos)
    aimed = [Attack(actor_id, rng.choice(ids)), Use(card, rng.choice([pos, pos, rng.choice(ids)]))]
    return rng.choice([summon, Move(actor_id, pos), *aimed])


def chosen_action(game, actions, rng, style):
    """Uniform play wanders, so the other styles seek fights, in the middle or at the enemy's miracle."""
    if style == "uniform":
        return rng.choice(actions) if rng.random() < 0.9999 else Surrender()
    kinds = list(map(type, actions))
    if Attack in kinds and rng.random() < 0.8:
        return actions[kinds.index(Attack)]
    goal = (0, 0) if style == "brawl" else mirror((-7, 7, 0)) if game.camp == 0 else (-7, 7)
    taken = {unit.pos for unit in game.units.values()}

    def appeal(action):
        if isinstance(action, Move):
            return -abs(action.position[0] - goal[0]) - abs(action.position[1] - goal[1])
        if isinstance(action, Use):
            return 0 if action.target in taken or action.target in game.units else -30
        return -40 if isinstance(action, EndRound) else -15

    return max(rng.choices(actions, k=6), key=appeal)


def step(game, action):
    try:
        game.apply(action)
    except IllegalAction as illegal:
        return f"apply {spell(action)}", illegal.code
    return f"apply {spell(action)}", ""


def scores(game):
    first, second = game.final_scores or (game.score(0), game.score(1))
    return "scores", f"{first} {second} {-1 if game.winner is None else game.winner}"


def play_on(game, rng, follow=False):
    """The script of the rest of a game."""
    style, encoder = rng.choice(["uniform", "brawl", "raid"]), Encoder()
    while True:
        actions = game.legal_actions()
        yield from [("state", encoder.encode(game)), ("legal", spell_all(actions)), scores(game)]
        if not actions:
            yield step(game, EndRound())
            return
        if follow:
            yield "follow", ""
        if rng.random() < 0.5:
            yield (tried := step(game, wild_action(game, rng)))
            if not tried[1]:
                continue
        yield step(game, chosen_action(game, actions, rng, style))


def seeded_game(seed, follow):
    rng = random.Random(seed)
    decks = random_decks(rng)
    decks[0] = decks[0]._replace(artifact=ARTIFACT_NAMES[seed % 4])
    opening = rng.getrandbits(rng.choice([3, 32, 53, 64])) if seed % 3 else ""
    game = Simulator(decks)
    if opening != "":
        State.__init__(game, decks)
        place_opening(game, opening)
        rules.start_round(game)
    return [new_game(decks, opening), *play_on(game, rng, follow)]


def compare(drivers, steps, follow_every):
    """Returns how often each refusal code came up."""
    codes = Counter()
    seeds = count()
    while codes[""] < steps:
        script = []
        while len(script) < 20_000:
            seed = next(seeds)
            script += seeded_game(seed, follow=seed % follow_every == 0)
        for program in drivers:
            assert not (difference := first_difference(program, script)), difference
        codes.update(answer for command, answer in script if command.startswith("apply"))
    return codes


def test_the_tables_are_those_of_the_python_rules():
    assert tables.HEADER.read_text() == tables.header(), "run `python -m tests.sdk.cpp.tables`"


@pytest.mark.slow
def test_seeded_games_agree(driver):
    assert set(compare([driver], 4000, follow_every=3)) == {"", *CODES}


@pytest.mark.slow
def test_a_million_steps_agree_when_optimised_and_under_the_sanitizers(tmp_path, tmp_path_factory):
    drivers = [build_driver(tmp_path, compiler, "-O2") for compiler in ("g++", "clang++")]
    drivers.append(build_driver(tmp_path_factory.mktemp("sanitized"), "g++", *SANITIZED))
    codes = compare(drivers, 1_000_000, follow_every=25)
    assert set(codes) == {"", *CODES}


def crowded_game(artifact):
    """Every copy of the largest deck is in play, on both sides."""
    game = Simulator([Deck(artifact, ("Swordsman", "BlackBat", "Archer"))] * 2)
    while game.round < 76:
        game.apply(EndRound())
    land = [pos for pos in sorted(BOARD) if pos[1] - pos[0] in (3, 6) and abs(pos[2]) < 11]
    for camp, side in enumerate(game.sides):
        names = [stock.type for stock in side.stocks for _ in range(stock.free)]
        if artifact == "InfernoFlame":
            names.append("Inferno")
            game.sides[camp] = side._replace(artifact_state="In Use")
        for name, pos in zip(names, land, strict=False):
            game.place(camp, name, 1 if name == "Inferno" else 3, mirror(pos) if camp else pos)
    return game


@pytest.mark.parametrize(("artifact", "units"), [("InfernoFlame", 38), ("WindBlessing", 36)])
@pytest.mark.slow
def test_the_fullest_board_fits(driver, artifact, units):
    game = crowded_game(artifact)
    assert len(game.units) == units
    script = [(f"load {game.to_state()}", ""), *play_on(game, random.Random(0))]
    assert first_difference(driver, script) == ""


@pytest.mark.slow
def test_units_that_come_and_die_within_one_round_count_for_the_rival(driver):
    for levels in ([1], [2], [1, 1]):
        decks = [Deck("WindBlessing", ("Swordsman", "Archer", "BlackBat"))] * 2
        game = Simulator(decks)
        script = [new_game(decks)]

        def play(*actions, game=game, script=script):
            for action in actions:
                script += [("follow", ""), step(game, action)]
                assert script[-1][1] == ""

        while game.round < 41:
            play(EndRound())
        play(Summon("Swordsman", 3, cell(6, -6)), EndRound())
        while game.units[3].pos != cell(-6, 5):
            moves = [move for move in game.moves_of(game.units[3]) if game.camp == 1]
            play(*sorted(moves, key=lambda move: abs(move.position[0] + 6) + abs(move.position[1] - 5))[:1])
            play(EndRound())
        play(*(Summon("Swordsman", level, cell(-6 - i, 6)) for i, level in enumerate(levels)))
        play(Use(0, cell(-6, 6)), *(Attack(4 + i, 3) for i in range(len(levels))), EndRound(), EndRound())
        assert game.kill_points == [0, sum(levels)]
        assert first_difference(driver, script) == ""


@pytest.mark.slow
def test_impossible_decks_and_states_are_refused(driver):
    full = json.loads(crowded_game("InfernoFlame").to_state())
    spare = [99, *full["map"]["units"][0][1:10], [-8, 2, 6], *full["map"]["units"][0][11:]]
    one_more = {**full, "map": {**full["map"], "units": [*full["map"]["units"], spare]}}
    free_copy = json.dumps(full).replace("[1, 0, []]", "[1, 1, []]")
    impossible = "no game of Miracle can reach that state"
    script = [(f"load {text}", impossible) for text in (json.dumps(one_more), free_copy)]
    for deck in ("0 1 1 2", "0 1 2 5", "0 1 2 7"):
        script.append(
            (f"new 0 0 1 2 {deck}", "a deck needs three different creatures, and cannot hold Inferno")
        )
    assert first_difference(driver, script) == ""


@pytest.mark.slow
def test_a_recording_is_checked_and_a_false_one_is_caught(driver, tmp_path, capsys):
    steps = []
    for game, action in self_play(1):
        if not steps:
            decks = [(side.artifact.name, [stock.type for stock in side.stocks]) for side in game.sides]
            steps = [[camp, "", init(camp, *deck)] for camp, deck in enumerate(decks)]
        state = f"000000{game.to_state()}"
        if game.round == 3:
            steps += [[1, state, "?"], [1, state, message(1, 3, "attack", attacker=99, target=0)]]
        steps.append([game.camp, state, as_message(game, Surrender() if game.round == 9 else action)])
        if game.round == 9:
            break
    games = [{"steps": steps, "scores": [game.score(0) + extra, 0]} for extra in (1, 2)]
    (tmp_path / "games.xz").write_bytes(lzma.compress("\n".join(map(json.dumps, games)).encode()))
    assert not recorded.check(driver, tmp_path / "games.xz")
    assert "1 of 2 games identical" in capsys.readouterr().out
