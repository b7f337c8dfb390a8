"""Tells whether a referee wrote down the entrants' names, which judger 0.2.0 still told it."""

import re
from contextlib import closing, suppress
from pathlib import Path

from judger.errors import JudgerError
from judger.games import ResolvedGame
from judger.match.rerun import Difference, History, Rerun
from judger.match.settings import Settings
from judger.match.start_game import start_game
from judger.pipes.poller import Poller
from judger_logic.matchlog import LogError, Record, read_log
from judger_logic.referee import Finish, Refuse


def is_nameless(log: Path, rules: ResolvedGame | None) -> bool:
    """Say whether a referee that is told no names writes this very log. If that cannot be told, say no."""
    with suppress(LogError, JudgerError, Difference):
        records = read_log(log)
        if (header := next(records)).get("hides_names"):
            return True
        if rules is None:
            return False
        with closing(Poller()) as poller, start_game(Settings(rules), header["seed"], poller) as game:
            rerun = Rerun(game, header | {"hides_names": True}, is_strict=True)
            history: History = [*rerun.start()]
            refusals = []
            for record in records:
                history += rerun.follow(record)
                if record["type"] == "refusal":
                    refusals.append(record["reason"])
                elif record["type"] == "result" and rerun.finish:  # a rerun compares no wording
                    replayed = [command.reason for command in history if isinstance(command, Refuse)]
                    return replayed == refusals and _has_same_words(rerun.finish, record["result"])
    return False


def _has_same_words(finish: Finish, result: Record) -> bool:
    details = [player["detail"] for player in result["players"]]
    # judger adds to the reason when a seat died before its first answer.
    has_same_reason = re.fullmatch(
        re.escape(finish.reason) + "(, but .* answering at all)?", result["reason"]
    )
    return bool(has_same_reason) and all(
        details[seat] == words for seat, (_, words) in finish.verdicts.items()
    )
