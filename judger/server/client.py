"""Calls a server's API, for `judger submit`. It needs nothing from the `server` extra."""

import json
import secrets
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote, urlsplit
from urllib.request import HTTPRedirectHandler, Request, build_opener

from judger.bots.pack import zipped
from judger.bots.params import spell_params
from judger.bots.snapshot import Source, read_source
from judger.errors import CallerError, JudgerFault, parameter
from judger.text import one_line

_SECONDS = 120


class _NoRedirects(HTTPRedirectHandler):
    """Follows no redirect, since one would take the token to another address."""

    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


def server_address(text: str) -> str:
    """Return a server's address, from that of any of its pages."""
    try:
        parts = urlsplit(text.strip())
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return f"{parts.scheme}://{parts.netloc}"
    except ValueError:
        pass
    raise CallerError(f"{parameter('server')} should be an address such as https://bots.example.org.")


class ContestClient:
    def __init__(self, server: str, token: str) -> None:
        self.server, self._token = server_address(server), quote(token.strip(), errors="replace")

    def submit(self, source: Source, note: str = "") -> dict[str, Any]:
        content = zipped(read_source(source))
        if len(content) > (limit := self._ask("contest")["upload_mb"]) << 20:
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
        return self._ask("submissions", body + f"--{boundary}--\r\n".encode(), {"Content-Type": kind})

    def submission(self, pk: int) -> dict[str, Any]:
        return self._ask(f"submissions/{pk}")

    def _ask(
        self, path: str, body: bytes | None = None, headers: dict[str, str] | None = None
    ) -> dict[str, Any]:
        headers = {"Authorization": f"Bearer {self._token}", **(headers or {})}
        # A failure can come after an upload was stored.
        unsure = " Its Submissions page shows whether the upload arrived." * bool(body)
        try:
            request = Request(f"{self.server}/api/{path}", body, headers)
            with build_opener(_NoRedirects).open(request, timeout=_SECONDS) as reply:
                return dict(json.load(reply))
        except HTTPError as error:
            raise self._explained(error, unsure) from None
        except (OSError, HTTPException) as error:
            raise JudgerFault(
                f"Cannot reach {self.server}: {getattr(error, 'reason', error)}.{unsure}"
            ) from None
        except (ValueError, TypeError):
            raise CallerError(
                f"{self.server} is not a judger contest. Check {parameter('server')}."
            ) from None

    def _explained(self, error: HTTPError, unsure: str) -> CallerError | JudgerFault:
        if error.code == 401:
            return CallerError(f"The token is wrong or revoked. Make one at {self.server}/account/.")
        try:
            message = one_line(json.load(error)["detail"], 500)
        except (ValueError, LookupError, TypeError, AttributeError, OSError):
            moved = f", and points to {place}" if (place := error.headers["Location"]) else ""
            message = f"{self.server} answers {error.code} {error.reason}{moved}."
        return JudgerFault(message + unsure) if error.code >= 500 else CallerError(message)
