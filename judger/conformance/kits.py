"""Checks a game's kits, and that its messages are as it declares them."""

from collections.abc import Mapping
from pathlib import Path

from judger.bots.files import write_files
from judger.bots.snapshot import Source, take_snapshot
from judger.conformance.failure import CheckFailed, NotTried, trying
from judger.conformance.stand_ins import Watchdog
from judger.errors import BuildFailed
from judger.games.game import ResolvedGame
from judger.kits.declared import declared_by
from judger.kits.starters import own_starters, starter_files
from judger.match.play import play_match
from judger.match.settings import Settings
from judger.match.spec import MatchSpec
from judger.sandbox.workspace import workspace
from judger.text import one_line
from judger_logic.matchlog import read_log
from judger_logic.messages import Malformed
from judger_logic.referee import Verdict


def kit_plays(settings: Settings, language: str, seats: int, seed: int, log: str) -> None:
    """Let a language's starter play a legal game in every seat."""
    case = f"the starter for {language}"
    with trying(case), workspace().folder() as folder:
        write_files(starter_files(settings.game, language), Path(folder))
        bot = take_snapshot(Source(f"{language} starter", Path(folder)))
        try:
            result = play_match(MatchSpec(settings, (bot,) * seats, seed, log), True, Watchdog(300))
        except BuildFailed as failure:
            if failure.lacks_tool:
                raise NotTried(f"The starter for {language} was not tried. {failure.summary}") from None
            raise
    for player in result["players"]:
        if player["verdict"] != Verdict.OK:
            raise CheckFailed(f"The starter for {language} got {player['verdict']}: {player['detail']}")
    refusal = next((record for record in read_log(log) if record.get("type") == "refusal"), None)
    if refusal and language not in own_starters(settings.game):
        raise CheckFailed(f"The `starter` of a Turn must be legal, but was refused: {refusal['reason']}")


def messages_fit(game: ResolvedGame, logs: Mapping[str, str]) -> None:
    """Read all that the referee sent in these logs as a kit would."""
    declared = declared_by(game)
    assert declared
    for log, case in logs.items():
        for text in (record["text"] for record in read_log(log) if record.get("type") == "send"):
            try:
                declared.messages.to_bot.decode(text)
            except Malformed as error:
                raise CheckFailed(f"With {case}, the referee sent {one_line(text, 200)}. {error}.") from None
