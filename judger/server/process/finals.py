"""Finals are the library's tournament, in an ordinary run folder, which resumes after any interruption."""

import time
from typing import Any

from judger.api import Bot, Progress, RunResult, report, tournament
from judger.errors import JudgerError
from judger.runs.wording import plural
from judger.server.durable import flush_tree
from judger.server.finals.models import Finals
from judger.server.status import Status
from judger.server.submissions.models import Submission
from judger.text import printable

_SECONDS_BETWEEN_LOOKS = 1


class _Stopped(Exception):
    pass


def play_finals(finals: Finals, jobs: int | None, scheduler: str | None) -> None:
    playing = Finals.objects.filter(pk=finals.pk, state=Finals.State.PLAYING)
    looked = 0.0

    def follow(progress: Progress) -> None:
        nonlocal looked
        if time.monotonic() > looked + _SECONDS_BETWEEN_LOOKS:
            looked = time.monotonic()
            Status(f"Finals: {progress.games:,} of {progress.scheduled_games:,} games").write()
            if not playing.exists():
                raise _Stopped

    found = Submission.objects.in_bulk([pk for _, pk in (*finals.entrants, *finals.baselines)])
    versions = {name: found[pk] for name, pk in (*finals.entrants, *finals.baselines)}

    def bots(names: list[tuple[str, int]]) -> list[Bot]:
        return [Bot((bot := versions[name].snapshot).folder, name, bot.params) for name, _ in names]

    settings = finals.rules.settings()
    Status("Finals: building").write()
    try:
        result: RunResult = tournament(
            bots(finals.entrants),
            baselines=bots(finals.baselines) or None,
            **finals.plan,
            game=settings.game,
            options=settings.options,
            seats=finals.rules.seats,
            sandbox=settings.sandbox,
            time_scale=settings.time_scale,
            memory=settings.memory_mb,
            python=settings.python,
            seed=finals.seed,
            out=finals.run,
            jobs=jobs,
            scheduler=scheduler,
            progress=follow,
        )
        Status("Finals: writing the site and the feedback").write()
        feedback = report(finals.run, feedback=finals.feedback, jobs=jobs).feedback
        flush_tree(finals.run)
    except _Stopped:
        return
    except (JudgerError, OSError) as error:
        playing.update(state=Finals.State.STOPPED, problem=printable(str(error)))
        return
    standings = [
        row | {"feedback": row["name"] in feedback and feedback[row["name"]].name}
        for row in _standings(result, versions)
    ]
    playing.update(state=Finals.State.DONE, standings=standings, problem=_problems(result))


def _standings(result: RunResult, versions: dict[str, Submission]) -> list[dict[str, Any]]:
    rows = {
        row.name: {"rank": row.rank, "rating": row.rating, "games": row.games} for row in result.standings
    }
    rows |= {name: {"rank": None, "rating": None, "games": 0} for name in versions if name not in rows}
    return [
        row | {"name": name, "team": versions[name].team_id, "version": versions[name].number}
        for name, row in rows.items()
        if name in versions
    ]


def _problems(result: RunResult) -> str:
    lines = [f"{bot.name} did not build." for bot in result.did_not_build]
    if result.faults:
        lines.append(f"{plural(len(result.faults), 'game')} could not be played, through no bot's fault.")
    return "\n".join(lines)
