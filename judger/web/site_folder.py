"""Prepares the folders of a run's sites. Nothing private is ever written to the public one."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from judger.errors import CallerError, JudgerFault
from judger.runs.export import replacing
from judger.runs.folder import PRIVATE_SITE, SITE
from judger.sandbox.locks import locked
from judger.web.aliases import is_anonymous
from judger.web.site_games import GAMES, STAGED

_MARKER = ".judger-site"  # makes a public site ours, and says "named" or "anonymous"
_PAGE = re.compile(r"(index|replay|bot-[\d-]+|round-\d+)\.html")


@contextmanager
def writing_sites(folder: Path) -> Iterator[None]:
    """Make writers take turns, and explain a failure to write."""
    try:
        # Files in these are replaced and removed, and someone else's run might lead them anywhere.
        for path in (
            folder / PRIVATE_SITE,
            folder / PRIVATE_SITE / GAMES,
            folder / SITE / GAMES,
            folder / STAGED,
        ):
            if path.is_symlink():
                raise CallerError(f"{path} is a link, where judger keeps a folder. Remove the link.")
        with locked(folder):
            yield
    except (PermissionError, FileExistsError, NotADirectoryError, IsADirectoryError) as error:
        raise CallerError(
            f"Cannot write {error.filename}: {error.strerror}. Clear the way, or work on a copy of the run."
        ) from None
    except OSError as error:
        raise JudgerFault(f"Cannot write the report of {folder}: {error.strerror}.") from None


def prepare_public_site(folder: Path, anonymise: bool | None, will_write: bool) -> None:
    """Remember `anonymise`, and take names off the public site if it is to hide them.

    Raises `CallerError` if that, or writing the site, would touch a `site/` that is not ours.
    Call it while `writing_sites`.
    """
    site = folder / SITE
    hides_names = is_anonymous(folder) if anonymise is None else anonymise
    kind = (site / _MARKER).read_bytes() if (site / _MARKER).is_file() else None
    if kind is None and (will_write or hides_names) and any(site.glob("[!.]*")):
        raise _not_ours(site)
    if hides_names and (site / "earlier").exists():  # where 0.2.0 kept such a site, names and all
        raise _not_ours(site / "earlier")
    is_anonymous(folder, anonymise)
    if hides_names and kind == b"named":
        (folder / STAGED).mkdir(0o700, exist_ok=True)
        for file in (site / GAMES).glob("*"):  # they can be given aliases, even if their logs are gone
            file.replace(folder / STAGED / file.name)
        for page in own_pages(site):
            page.unlink()


def open_site(folder: Path, private: bool) -> Path:
    """Make the site's folders. Call it after `prepare_public_site`."""
    site = folder / (PRIVATE_SITE if private else SITE)
    site.mkdir(0o700 if private else 0o777, exist_ok=True)
    if not private:
        with replacing(site / _MARKER) as marker:
            marker.write("anonymous" if is_anonymous(folder) else "named")
    (site / GAMES).mkdir(exist_ok=True)
    return site


def own_pages(site: Path) -> list[Path]:
    """List the pages that judger wrote, with any drafts. Other files, such as CNAME, are the organiser's."""
    return [page for page in site.glob("*.html") if _PAGE.fullmatch(page.name.removeprefix("."))]


def _not_ours(site: Path) -> CallerError:
    return CallerError(
        f"{site} was written by the first release of judger, or by something else, and may hold secrets. "
        "Move it away or delete it, and give this command again. The site is then written anew from the logs."
    )
