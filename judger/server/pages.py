"""Gives all pages their shared context, style, downloads and refusals."""

import csv
import io
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.messages.storage.cookie import CookieStorage
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.forms import BaseForm
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase, JsonResponse, QueryDict
from django.shortcuts import render
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import cache_control

import judger.web
from judger.server.contest import Refused, config, folder
from judger.server.events.models import Event
from judger.server.prepared import Prepared
from judger.web.page import read_files

_ANY_EVENT = Prepared(lambda: Event.objects.current().values_list("pk")[:1])


class MessageCookie(CookieStorage):
    """Keeps a page's messages under a name that no other contest on the host uses."""

    cookie_name = settings.MESSAGE_COOKIE_NAME


def about_contest(request: HttpRequest) -> dict[str, Any]:
    """Give every template the contest's state. A function in it is called only if a template uses it."""
    now, contest = timezone.now(), config()
    return {
        "contest": contest,
        "has_events": lambda: bool(contest.events or _ANY_EVENT.values()),
        "config_notices": lambda: folder().config_notices,
        "is_over": contest.is_over(now),
        "is_early": contest.opens is not None and now < contest.opens,
    }


@cache_control(max_age=600)
def stylesheet(request: HttpRequest) -> HttpResponse:
    return HttpResponse(_style(), content_type="text/css; charset=utf-8")


@cache
def _style() -> str:
    """Join the viewer's colours, the static site's tables, and what only a server has."""
    web = Path(judger.web.__file__).parent
    own = Path(__file__).with_name("templates") / "server.css"
    return read_files(web / "shared" / "theme.css", web / "templates" / "site.css", own)


def posted(request: HttpRequest) -> QueryDict | None:
    return request.POST if request.method == "POST" else None


def next_page(request: HttpRequest, otherwise: str) -> str:
    """Return the path in `next` if it is one of this contest's, or else that of the view `otherwise`."""
    path = request.POST.get("next") or request.GET.get("next", "")
    is_ours = path.startswith(reverse("leaderboard")) and url_has_allowed_host_and_scheme(path, None)
    return path if is_ours and len(path) < 2000 else reverse(otherwise)


@contextmanager
def saving(form: BaseForm) -> Iterator[None]:
    """Run the block in one transaction. If it fails, the form says why and the code after it runs."""
    try:
        with transaction.atomic():
            yield
    except ValidationError as error:
        form.add_error(None, error.messages)
    except IntegrityError:
        form.add_error(None, "Someone has just taken that name.")


def form_page(request: HttpRequest, heading: str, form: BaseForm, button: str = "") -> HttpResponse:
    return render(request, "form.html", {"heading": heading, "form": form, "button": button})


def download(name: str, content: bytes) -> FileResponse:
    return FileResponse(io.BytesIO(content), as_attachment=True, filename=name)


def csv_download(name: str, rows: Iterable[Sequence[str]]) -> FileResponse:
    return download(name, csv_bytes(rows))


def csv_bytes(rows: Iterable[Sequence[str]]) -> bytes:
    """Return a CSV file. Put users' text through `as_text` first, or a spreadsheet may see a formula."""
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode("utf-8-sig")


def own_policy(response: HttpResponseBase) -> HttpResponseBase:
    """Leave the choice of scripts to a page that names its own, as the viewer does."""
    response["Content-Security-Policy"] = "frame-ancestors 'none'"
    return response


def refusal(request: HttpRequest, refused: Refused) -> HttpResponse:
    """Say why a request is refused, and where to go from here."""
    if request.path_info.startswith("/api/"):
        return JsonResponse({"detail": str(refused)}, status=refused.status)
    context = {"message": str(refused), "back": _page_before(request)}
    if refused.status < 500 and hasattr(request, "user"):
        return render(request, "refusal.html", context | {"frame": "page.html"}, status=refused.status)
    # The menu needs the database, which may be what failed.
    page = render_to_string("refusal.html", context | {"frame": "frame.html", "contest": config()})
    return HttpResponse(page, status=refused.status)


def _page_before(request: HttpRequest) -> str | None:
    """Return the page of ours from which this request came, unless that is the one just refused."""
    before = request.headers.get("Referer", "")
    if not url_has_allowed_host_and_scheme(before, {request.headers.get("Host", "")}):
        return None
    return None if request.method == "GET" and before.endswith(request.get_full_path()) else before


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    return refusal(request, Refused("The request is not one that this server takes, or not at this address."))


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return refusal(request, Refused("That cannot be done here.", 403))


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return refusal(request, Refused("There is no such page.", 404))


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    return refusal(request, Refused("That form was out of date. Go back, reload it and try again.", 403))


def server_error(request: HttpRequest) -> HttpResponse:
    status = 503 if isinstance(sys.exception(), OSError) else 500  # a full disk, as an upload is read
    return refusal(request, Refused("The server failed. Try again, and tell the organiser.", status))
