"""Calls a server's API, for `judger start`, `submit` and `fetch`. It needs nothing from the `server` extra.

Whatever a server answers is checked before it is used, since anyone can run one.
"""

import hashlib
import io
import json
import re
import secrets
from collections.abc import Iterator, Mapping
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote, urlencode, urlsplit
from urllib.request import HTTPRedirectHandler, Request, build_opener

from judger.bots.archive import read_archive
from judger.bots.files import MAX_MEGABYTES, Files
from judger.bots.pack import zipped
from judger.bots.params import spell_params
from judger.bots.snapshot import Source, read_source
from judger.errors import CallerError, JudgerFault
from judger.text import one_line

_SECONDS = 120
_JSON_MEGABYTES = 16
_MOST_FOLDERS = 6  # in an address, each of which may be where the contest begins

# The shapes of answers, as `has_shape` reads them.
_CONTEST = {"title": str, "game": str, "upload_mb": int}
_VERSION = {
    **dict.fromkeys(("id", "number"), int),
    **dict.fromkeys(("received", "url", "state", "problem", "output"), str),
    **dict.fromkeys(("is_active", "is_delayed"), bool),
}
_ACCOUNT = {"user": str, "team": int | None, "team_name": str | None}
_GAMES = {"games": [{"id": int, "finished": str, "has_log": bool, "players": [{"team": int, "number": int}]}]}
TERMS = {
    **dict.fromkeys(("title", "judger", "stamp", "game", "game_kind", "game_version", "game_source"), str),
    "seats": int,
    "options": dict,
    "limits": dict,
    "languages": [str],
}


class ServerRefusal(CallerError):
    """The server has refused a request, with this HTTP `status`."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class _NoRedirects(HTTPRedirectHandler):
    """Follows no redirect, since one would take the token to another address."""

    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


def has_shape(value: object, shape: Any) -> bool:
    """Check JSON against a type, a list of one shape, or a dict of the shapes of the keys that it needs."""
    if isinstance(shape, dict):
        return isinstance(value, dict) and all(
            key in value and has_shape(value[key], inner) for key, inner in shape.items()
        )
    if isinstance(shape, list):
        return isinstance(value, list) and all(has_shape(one, shape[0]) for one in value)
    return isinstance(value, shape)


def plain_address(text: str) -> str:
    """Return an address without its query and its last slash. It holds nothing that a shell would obey."""
    try:
        parts = urlsplit(text.strip())
        host = parts.netloc.lower().encode("idna").decode()
        is_plain = re.fullmatch(r"[\w.:\[\]-]+", host) and parts.hostname and parts.port != 0
        if parts.scheme in ("http", "https") and is_plain:
            return f"{parts.scheme}://{host}{quote(parts.path.rstrip('/'), '/%')}"
    except ValueError:
        pass
    raise CallerError(f"{one_line(text)} should be an address such as https://bots.example.org.")


def find_server(text: str) -> str:
    """Find a contest's address from that of any of its pages, by asking, as it may lie under a path."""
    parts = urlsplit(plain_address(text))
    folders, problem = parts.path.split("/")[: _MOST_FOLDERS + 1], None
    for count in range(len(folders), 0, -1):
        client = ContestClient(f"{parts.scheme}://{parts.netloc}{'/'.join(folders[:count])}")
        try:
            client.contest()
        except CallerError as error:
            if not (isinstance(error, ServerRefusal) and error.status == 401):  # a private contest
                problem = error
                continue
        return client.server
    raise CallerError(f"There is no judger contest at {plain_address(text)}.", problem)


def new_token() -> tuple[str, str]:
    """Make a token, and the key by which its owner has the server accept it. The key does not reveal it."""
    token = f"judger_{secrets.token_hex(20)}"
    return token, hashlib.sha256(token.encode()).hexdigest() + token[-4:]


def sign_in_code(key: str) -> str:
    return f"{int(hashlib.sha256(key.encode()).hexdigest(), 16) % 10**6:06}"


class ContestClient:
    def __init__(self, server: str, token: str = "") -> None:
        self.server, self._token = plain_address(server), quote(token.strip(), errors="replace")

    def contest(self) -> dict[str, Any]:
        return self._json("contest", _CONTEST)

    def account(self) -> dict[str, Any]:
        return self._json("account", _ACCOUNT)

    def terms(self) -> dict[str, Any]:
        answer = self._json("terms", TERMS)
        return {key: answer[key] for key in TERMS}

    def contest_files(self) -> Files:
        return self._files("files")

    def starter(self, language: str) -> Files:
        return self._files(f"starters/{quote(language, '', errors='replace')}")

    def teams(self) -> list[dict[str, Any]]:
        return list(self._json("teams", {"teams": [{"id": int, "name": str}]})["teams"])

    def games(self, wanted: Mapping[str, object]) -> Iterator[dict[str, Any]]:
        """Yield the games that fit the API's filter, the newest first."""
        query = {name: value for name, value in wanted.items() if value is not None}
        before = 2**62
        while page := self._json(f"games?{urlencode(query | {'before': before})}", _GAMES)["games"]:
            for game in page:
                if not 0 < game["id"] < before:
                    raise self._no_contest()
                before = game["id"]
                yield game

    def log(self, pk: int, version: int | None = None) -> bytes:
        content = self._ask(f"games/{pk}/log" + f"?version={version}" * bool(version), MAX_MEGABYTES)
        if not content.startswith(b"\x1f\x8b"):  # as from a network's own sign-in page
            raise self._no_contest()
        return content

    def submit(self, source: Source, note: str = "") -> dict[str, Any]:
        content = zipped(read_source(source))
        if len(content) > (limit := self.contest()["upload_mb"]) << 20:
            raise CallerError(
                f"{source.name} is {len(content) / 2**20:.1f} MB zipped, and the limit is {limit} MB."
            )
        boundary = secrets.token_hex(16)
        fields = {
            'name="note"': note.encode(errors="replace"),
            'name="params"': spell_params(source.params).encode(errors="replace"),
            'name="file"; filename="bot.zip"': content,
        }
        body = b"".join(
            f"--{boundary}\r\nContent-Disposition: form-data; {about}\r\n\r\n".encode() + value + b"\r\n"
            for about, value in fields.items()
        )
        kind = f"multipart/form-data; boundary={boundary}"
        return self._json("submissions", _VERSION, body + f"--{boundary}--\r\n".encode(), kind)

    def submission(self, pk: int) -> dict[str, Any]:
        return self._json(f"submissions/{pk}", _VERSION)

    def _files(self, path: str) -> Files:
        return read_archive(f"{self.server}/api/{path}", io.BytesIO(self._ask(path, MAX_MEGABYTES)))

    def _json(self, path: str, shape: Any, body: bytes | None = None, kind: str = "") -> dict[str, Any]:
        try:
            answer = json.loads(self._ask(path, _JSON_MEGABYTES, body, kind))
        except (ValueError, RecursionError):
            raise self._no_contest() from None
        if not has_shape(answer, shape):
            raise self._no_contest()
        return dict(answer)

    def _ask(self, path: str, megabytes: int, body: bytes | None = None, kind: str = "") -> bytes:
        headers = {"Authorization": self._token and f"Bearer {self._token}", "Content-Type": kind}
        # A failure can come after an upload was stored.
        unsure = " Its Submissions page shows whether the upload arrived." * bool(body)
        request = Request(f"{self.server}/api/{path}", body, {k: v for k, v in headers.items() if v})
        try:
            with build_opener(_NoRedirects).open(request, timeout=_SECONDS) as reply:
                content = bytearray()
                while piece := reply.read(1 << 16):
                    content += piece
                    if len(content) > megabytes << 20:
                        raise CallerError(f"{self.server} sends more than {megabytes} MB, which is refused.")
                if reply.length:
                    raise HTTPException("its answer was cut short")
                return bytes(content)
        except HTTPError as error:
            raise self._explained(error, unsure) from None
        except (OSError, HTTPException) as error:
            reason = one_line(str(getattr(error, "reason", error)))
            raise JudgerFault(f"Cannot reach {self.server}: {reason}.{unsure}") from None

    def _no_contest(self) -> CallerError:
        return CallerError(f"{self.server} does not answer as a contest of this judger does.")

    def _explained(self, error: HTTPError, unsure: str) -> CallerError | JudgerFault:
        if error.code == 401:
            advice = f"Make one at {self.server}/account/, or run `judger start` again."
            return ServerRefusal(f"The token is wrong or revoked. {advice}", 401)
        try:
            message = one_line(json.loads(error.read(1 << 16))["detail"], 500)
        except (ValueError, LookupError, TypeError, AttributeError, OSError, HTTPException, RecursionError):
            moved = f", and points to {place}" if (place := error.headers["Location"]) else ""
            message = one_line(f"{self.server} answers {error.code} {error.reason}{moved}.", 500)
        return JudgerFault(message + unsure) if error.code >= 500 else ServerRefusal(message, error.code)
