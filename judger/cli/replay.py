import json
import sys
from itertools import islice
from pathlib import Path

import click

from judger.bots.gather import is_our_page
from judger.cli.options import Given, ask_about_own_bots, flags, json_option
from judger.errors import CallerError, writing_to
from judger.games import ResolvedGame
from judger.match.log import LOG_SUFFIX
from judger.match.settings import (
    GameOptions,
    LogOptions,
    named_game,
)
from judger.option_kinds import among
from judger.pipes.console import is_terminal
from judger.replay.latest import newest_log
from judger.replay.logs import game_for, missing_game, verify_log
from judger.replay.timeline import Timeline, load_timeline
from judger.replay.transcript import transcript
from judger.replay.views import result_for, seen_by
from judger.text import one_line, printable
from judger_logic.matchlog import read_log


@click.command()
@click.argument("log", required=False, type=click.Path(path_type=Path))
@click.option(
    "--round", "number", type=int, metavar="N", help="Start at this round; when piped, print only it."
)
@click.option(
    "--html", type=click.Path(dir_okay=False, path_type=Path), help="Write a page that works offline."
)
@click.option("--open", "browse", is_flag=True, help="Write the page and open it in a browser.")
@click.option("--verify", is_flag=True, help="Run the log through the referee again; status 1 if it differs.")
@click.option("--seat", type=click.IntRange(0), metavar="N", help="Show only what this seat may see.")
@flags(LogOptions)
@flags(GameOptions, "sandbox", "python")
@json_option
def command(
    log: Path | None,
    number: int | None,
    html: Path | None,
    browse: bool,
    verify: bool,
    seat: int | None,
    given: Given,
    as_json: bool,
) -> None:
    """Watch, read or verify a logged match.

    LOG defaults to the newest. In a terminal, step through it with the arrow
    keys; when piped, it prints the match as text.

    \b
    Examples:
      judger replay
      judger replay --open
      judger replay match.jsonl.gz --verify
    """
    log = log or newest_log()
    named = named_game(given)
    if html or browse:
        page = html or log.with_name(log.name.removesuffix(LOG_SUFFIX) + ".html")
        _write_page(_load(log, named, seat, number), seat, number, page, browse)
    if verify:
        if next(read_log(log))["logic"]:
            ask_about_own_bots(given)
        finding = verify_log(log, named, **among(given, "sandbox", "python"))
        click.echo(json.dumps(finding._asdict()) if as_json else printable(finding.text))
        sys.exit(1 if finding.status == "different" else 0)
    elif as_json:
        if (result := _load(log, named, seat, None).result) is None:
            raise CallerError(
                f"{log} has no result, as its match was not finished. Leave out --json to see it."
            )
        click.echo(json.dumps(result if seat is None else result_for(result, seat)))
    elif not (html or browse):
        timeline = _load(log, named, seat, number)
        _show(timeline if seat is None else seen_by(timeline, seat), number)


def _show(timeline: Timeline, number: int | None) -> None:
    if is_terminal(sys.stdin) and is_terminal(sys.stdout):
        from judger.replay.terminal import watch

        watch(timeline, number)
    else:
        lines = transcript(timeline, number)
        while batch := list(islice(lines, 10_000)):
            click.echo("\n".join(batch))


def _write_page(timeline: Timeline, seat: int | None, number: int | None, page: Path, browse: bool) -> None:
    from judger.web.page import render_page
    from judger.web.payload import ORGANISER

    text = render_page(timeline, ORGANISER if seat is None else [seat], start_round=number)
    with writing_to(page, "--html"):
        if page.is_file() and page.stat().st_size and not is_our_page(page.read_bytes()):
            raise CallerError(f"{page} exists and is not a page of ours. Choose another --html.")
        page.parent.mkdir(parents=True, exist_ok=True)
        page.write_text(text, encoding="utf-8", newline="\n")
    click.echo(printable(f"Wrote {page}"), err=True)
    if browse:
        import webbrowser

        if not webbrowser.open(page.resolve().as_uri()):
            click.echo("No browser was found here. Open that file in one.", err=True)


def _load(log: Path, named: ResolvedGame | None, seat: int | None, number: int | None) -> Timeline:
    header = next(read_log(log))
    timeline = load_timeline(log, game_for(header, named))
    if timeline.game is None:
        advice = missing_game(header).worded("--{}".format)
        click.echo(one_line(f"{advice} Until then, only its messages are shown.", 400), err=True)
    if seat is not None:
        timeline.check_seat(seat)
    if number is not None and all(step.round != number for step in timeline.steps):
        raise CallerError(f"{log} has no round {number}. Its last is {timeline.steps[-1].round}.")
    return timeline
