"""Serves the record to organisers."""

from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from judger.server.permissions import for_organisers
from judger.server.record.models import Act
from judger.text import one_line

_SEARCHED = ("who", "role", "what", "details", "outcome")


@for_organisers
def record(request: HttpRequest) -> HttpResponse:
    acts, words = Act.objects.order_by("-pk"), one_line(request.GET.get("q", "").strip(), 200)
    for word in words.split():
        acts = acts.filter(Q(*((f"{field}__icontains", word) for field in _SEARCHED), _connector=Q.OR))
    page = Paginator(acts, 100).get_page(request.GET.get("page"))
    return render(request, "record/record.html", {"page": page, "words": words})
