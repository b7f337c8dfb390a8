"""Serves announcements, and remembers how far each has read: a user in the account, a visitor in a cookie."""

from functools import cache
from typing import Any

from django import forms
from django.conf import settings
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from judger.server.accounts.models import User
from judger.server.announcements.models import Announcement
from judger.server.contest import config, note
from judger.server.pages import form_page, next_page, posted
from judger.server.permissions import for_organisers, for_visitors, user_of
from judger.server.prepared import Prepared

_MOST_ON_A_PAGE = 3
_NEWEST = Prepared(lambda: Announcement.objects.all()[: _MOST_ON_A_PAGE + 1])


class _AnnouncementForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = Announcement
        fields = ("text",)


def news(request: HttpRequest) -> dict[str, Any]:
    """Give every template the newest unread announcements, at the cost of one query if it shows them."""

    @cache
    def look() -> dict[str, Any]:
        if not ((user := user_of(request)) or config().public):
            return {}
        newest = _NEWEST.all()
        read = _read_until(request, user)
        unread = [one for one in newest if one.made.timestamp() > read]
        return {"exist": bool(newest), "unread": unread[:_MOST_ON_A_PAGE], "more": unread[_MOST_ON_A_PAGE:]}

    return {"news": look}


def _read_until(request: HttpRequest, user: User | None) -> float:
    if user:
        return user.read_until.timestamp() if user.read_until else 0
    return float(request.get_signed_cookie(settings.READ_COOKIE_NAME, "0") or 0)


@for_visitors
def announcements(request: HttpRequest) -> HttpResponse:
    page = Paginator(Announcement.objects.all(), 20).get_page(request.GET.get("page"))
    return render(request, "announcements/list.html", {"page": page})


@for_visitors
@require_POST
def mark_read(request: HttpRequest, pk: int) -> HttpResponse:
    """Mark an announcement and all before it as read. One that came after the page was shown stays."""
    user, response = user_of(request), redirect(next_page(request, "announcements"))
    newest = Announcement.objects.filter(pk__lte=pk).first()
    if not newest or newest.made.timestamp() <= _read_until(request, user):
        return response
    if user:
        User.objects.filter(pk=user.pk).update(read_until=newest.made)
    else:
        response.set_signed_cookie(
            settings.READ_COOKIE_NAME,
            str(newest.made.timestamp()),
            max_age=365 * 24 * 3600,
            path=settings.SESSION_COOKIE_PATH,
            secure=settings.SESSION_COOKIE_SECURE,
            httponly=True,
            samesite="Lax",
        )
    return response


@for_organisers
def announce(request: HttpRequest) -> HttpResponse:
    if not (form := _AnnouncementForm(posted(request))).is_valid():
        return form_page(request, "Make an announcement", form, "Announce it")
    note(request, form.save().text)
    return redirect("announcements")


@for_organisers
@require_POST
def remove(request: HttpRequest, pk: int) -> HttpResponse:
    (announcement := get_object_or_404(Announcement, pk=pk)).delete()
    note(request, announcement.text)
    return redirect("announcements")
