"""Where a run's sites are kept. Nothing is ever written to the public one that would have to be taken out."""

import fcntl
import logging
import os
import re
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from judger.errors import CallerError, JudgerFault
from judger.runs.folder import PRIVATE_SITE, SITE
from judger.web.aliases import is_anonymous
from judger.web.site_games import GAMES, STAGED, has_seed, is_stub

_OLD_SITE = "old-site"
_EARLIER = "earlier"  # in a site: an earlier judger's viewer, and its replays whose logs are gone
_KIND = ".judger-site"  # says "named" or "anonymous". Without it, the site is an earlier judger's
_PAGE = re.compile(r"\.?(index|replay|bot-[\d-]+|round-\d+)\.html")  # or its draft

log = logging.getLogger(__name__)


@contextmanager
def writing_sites(folder: Path) -> Iterator[None]:
    """Writers take turns, and a failure to write is explained."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    except (PermissionError, FileExistsError, NotADirectoryError, IsADirectoryError) as error:
        raise CallerError(
            f"Cannot write {error.filename}: {error.strerror}. Clear the way, or work on a copy of the run."
        ) from None
    except OSError as error:
        raise JudgerFault(f"Cannot write the report of {folder}: {error.strerror}.") from None
    finally:
        os.close(descriptor)


def clear_secrets(folder: Path, anonymise: bool | None = None) -> None:
    """Moves out of the public site whatever must not be there. Call it while `writing_sites`."""
    site, wanted = folder / SITE, _wanted_kind(folder, anonymise)
    kind = (site / _KIND).read_text("utf-8") if (site / _KIND).exists() else None
    if wanted == "anonymous":
        _set_aside(site / _EARLIER, folder)
    if kind == "named" and wanted != kind:  # its replays can be renamed, even if their logs are gone
        _move(_data_files(site), folder / STAGED)
        for page in own_pages(site):
            page.unlink()
    elif kind is None and (wanted == "anonymous" or _may_be_private(site)):
        _set_aside(site, folder)


def open_site(folder: Path, private: bool) -> Path:
    """Makes the site's folders. Call it after `clear_secrets`."""
    site = folder / (PRIVATE_SITE if private else SITE)
    site.mkdir(0o700 if private else 0o777, exist_ok=True)
    if not private:
        if not (site / _KIND).exists() and (files := _data_files(site)):
            (site / _EARLIER).mkdir(exist_ok=True)
            _move(list(site.glob("replay.html")), site / _EARLIER, 0o777)
            _move(files, site / _EARLIER / GAMES, 0o777)
        (draft := folder / _KIND).write_text(_wanted_kind(folder), "utf-8")
        draft.replace(site / _KIND)
    (site / GAMES).mkdir(exist_ok=True)
    return site


def keep_earlier_replays(site: Path, missing: Collection[str]) -> set[str]:
    """Keeps only those of the `missing` games, and returns their ids."""
    kept = set()
    for file in _data_files(site / _EARLIER):
        if file.stem in missing and not is_stub(file):
            kept.add(file.stem)
        else:
            file.unlink()
    if not kept and (site / _EARLIER / GAMES).exists():
        shutil.rmtree(site / _EARLIER)
    return kept


def own_pages(site: Path) -> list[Path]:
    """Other files, such as CNAME, are the organiser's."""
    return [page for page in site.glob("*.html") if _PAGE.fullmatch(page.name)]


def _wanted_kind(folder: Path, anonymise: bool | None = None) -> str:
    return "anonymous" if is_anonymous(folder, anonymise) else "named"


def _data_files(site: Path) -> list[Path]:
    return list((site / GAMES).glob("*"))


def _may_be_private(site: Path) -> bool:
    """One that was interrupted has private replays under public pages."""
    has_banner = any(b'class="card private"' in page.read_bytes() for page in own_pages(site))
    return has_banner or any(map(has_seed, _data_files(site)))


def _set_aside(site: Path, folder: Path) -> None:
    """It is kept whole, since it may hold the only replays that are left."""
    old = folder / _OLD_SITE
    if (pages := own_pages(site)) or _data_files(site):
        old.mkdir(0o700, exist_ok=True)
        _move(_data_files(site), old / GAMES)
        _move(pages, old)
        log.warning("The site that an earlier judger wrote is now in %s, in case it holds secrets.", old)


def _move(files: list[Path], into: Path, mode: int = 0o700) -> None:
    into.mkdir(mode, exist_ok=True)
    for file in files:
        file.replace(into / file.name)
