import json
import sys
from pathlib import Path

import click

from judger.bots.gather import is_our_page
from judger.cli.options import Choices, json_option, python_path, settings_options
from judger.errors import CallerError, writing_to
from judger.match.log import LOG_SUFFIX
from judger.replay.latest import newest_log
from judger.replay.timeline import load_timeline
from judger.replay.transcript import transcript
from judger.replay.verify import verify_built_in
from judger.text import printable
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
@click.option("--logic", metavar="PATH", help="For --verify: the outside logic that played the match.")
@settings_options("sandbox", "python")
@json_option
def command(
    log: Path | None,
    number: int | None,
    html: Path | None,
    browse: bool,
    verify: bool,
    logic: str | None,
    choices: Choices,
    as_json: bool,
) -> None:
    """Watch, read or verify a logged match.

    LOG defaults to the newest. In a terminal, step through it with the arrow
    keys; when piped, it prints an account of the match.

    \b
    Examples:
      judger replay
      judger replay --open
      judger replay match.jsonl.gz --verify
    """
    log = log or newest_log()
    if html or browse:
        _write_page(log, html or log.with_name(log.name.removesuffix(LOG_SUFFIX) + ".html"), browse)
    if verify:
        _verify(log, logic, choices, as_json)
    elif as_json:
        if (result := load_timeline(log).result) is None:
            raise CallerError(
                f"{log} has no result, as its match was not finished. Leave out --json to see it."
            )
        click.echo(json.dumps(result))
    elif not (html or browse):
        _show(log, number)


def _show(log: Path, number: int | None) -> None:
    timeline = load_timeline(log)
    if number is not None and all(step.round != number for step in timeline.steps):
        raise CallerError(f"{log} has no round {number}. Its last is {timeline.steps[-1].round}.")
    if sys.stdin.isatty() and sys.stdout.isatty():
        from judger.replay.terminal import watch

        watch(timeline, number)
    else:
        click.echo("\n".join(transcript(timeline, number)))


def _write_page(log: Path, page: Path, browse: bool) -> None:
    from judger.web.page import render_page

    text = render_page(load_timeline(log))
    with writing_to(page, "--html"):
        if page.is_file() and page.stat().st_size and not is_our_page(page.read_bytes()):
            raise CallerError(f"{page} exists and is not a page of ours. Choose another --html.")
        page.parent.mkdir(parents=True, exist_ok=True)
        page.write_text(text, encoding="utf-8")
    click.echo(printable(f"Wrote {page}"), err=True)
    if browse:
        import webbrowser

        if not webbrowser.open(page.resolve().as_uri()):
            click.echo("No browser was found here. Open that file in one.", err=True)


def _verify(log: Path, logic: str | None, choices: Choices, as_json: bool) -> None:
    records = read_log(log)
    header = next(records)
    if header["logic"] is None:
        finding = verify_built_in(header, records)
    else:
        from judger.replay.verify_logic import verify_logic

        finding = verify_logic(log, logic, choices.sandbox or "auto", python_path(choices))
    click.echo(json.dumps(finding._asdict()) if as_json else printable(finding.text))
    sys.exit(1 if finding.status == "different" else 0)
