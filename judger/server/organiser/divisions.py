"""Serves the organiser's pages for making divisions, and for choosing their teams."""

from django import forms
from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from judger.server.accounts.divisions import check_room, set_membership
from judger.server.accounts.models import Division, Team, name_key
from judger.server.contest import Refused, config
from judger.server.pages import posted, saving
from judger.server.permissions import for_organisers


class NewDivisionForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = Division
        fields = ("name", "is_open")


class DivisionTeamsForm(forms.Form):
    is_open = forms.BooleanField(required=False, label="Teams may join and leave by themselves")
    is_correction = forms.BooleanField(
        required=False,
        label="These changes correct a mistake",
        help_text="They then count for events whose moment has passed, if those are yet to be played or are "
        "played again. Otherwise they count from now on.",
    )


@for_organisers
def divisions(request: HttpRequest) -> HttpResponse:
    form = NewDivisionForm(posted(request))
    if form.is_valid():
        with saving(form):
            check_room(1)
            made = form.save()
        if not form.errors:
            return redirect("division", made.pk)
    listed = Division.objects.annotate(size=Count("memberships", filter=Q(memberships__left=None)))
    return render(request, "organiser/divisions.html", {"form": form, "divisions": listed.order_by("key")})


@for_organisers
def division(request: HttpRequest, pk: int) -> HttpResponse:
    shown, teams = get_object_or_404(Division, pk=pk), Team.objects.of_people().order_by("key")
    form = DivisionTeamsForm(posted(request), initial={"is_open": shown.is_open})
    if form.is_valid():
        # Only the boxes that were changed count, so a form left open undoes no team's own choice.
        ticked, before = set(request.POST.getlist("team")), set(request.POST.get("before", "").split())
        with saving(form):
            Division.objects.filter(pk=pk).update(is_open=form.cleaned_data["is_open"])
            for team in teams:
                if str(team.pk) in ticked ^ before:
                    set_membership(team, shown, str(team.pk) in ticked, form.cleaned_data["is_correction"])
        if not form.errors:
            messages.success(request, f"{shown} is saved.")
            return redirect("divisions")
    inside = set(shown.teams().values_list("pk", flat=True))
    context = {"division": shown, "form": form, "teams": teams, "inside": inside}
    return render(request, "organiser/division.html", context)


@for_organisers
@require_POST
def remove_division(request: HttpRequest, pk: int) -> HttpResponse:
    shown = get_object_or_404(Division, pk=pk)
    for key, terms in config().events.items():
        if name_key(terms.division) == shown.key:
            raise Refused(f"The event {terms.name or key} takes its teams from {shown}. Change that first.")
    shown.delete()
    messages.success(request, f"{shown} is removed. Its teams and their ratings stay.")
    return redirect("divisions")
