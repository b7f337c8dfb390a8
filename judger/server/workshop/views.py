"""Serves the Start page and the workshop."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from judger.server.accounts.models import User
from judger.server.permissions import for_users


@for_users
def start(request: HttpRequest, user: User) -> HttpResponse:
    return render(request, "workshop/start.html")
