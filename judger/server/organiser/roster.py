"""Serves the roster's pages: the upload, the preview, and the links that applying it makes."""

from base64 import b64encode
from typing import Any

from django import forms
from django.core import signing
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from judger.runs.export import as_text
from judger.server.accounts.links import password_link
from judger.server.accounts.models import Team, User
from judger.server.accounts.roster import Choices, Person, RosterPlan
from judger.server.accounts.sheet import MAX_MEGABYTES, Sheet, SheetLayout
from judger.server.contest import note
from judger.server.pages import csv_bytes, posted, saving
from judger.server.permissions import for_organisers

_OUT_OF_DATE = (
    "That preview was not applied, because your choices or the accounts have changed since. "
    "Check this one, and apply it."
)


class UploadForm(forms.Form):
    roster = forms.FileField(
        help_text="A CSV file from Canvas, Moodle, Brightspace or GitHub Classroom, or one of your own."
    )

    def clean_roster(self) -> str:
        if (file := self.cleaned_data["roster"]).size > MAX_MEGABYTES << 20:
            raise ValidationError(f"A roster has at most {MAX_MEGABYTES} MB.")
        return str(file.read(), "utf-8-sig", "replace")  # the plan refuses such letters where it uses them


def _column(label: str, about: str) -> forms.Field:
    return forms.TypedChoiceField(label=label, help_text=about, coerce=int, empty_value=None, required=False)


def _switch(label: str, about: str) -> forms.Field:
    return forms.BooleanField(label=label, help_text=about, required=False)


class PreviewForm(forms.Form):
    """The organiser's decisions. The file travels with them, so nothing is stored before it is applied."""

    text = forms.CharField(widget=forms.HiddenInput)
    heading_line = forms.IntegerField(
        min_value=0, label="Line of the headings", help_text="0 if it has none."
    )
    user_column = _column("User names", "People sign in with these.")
    id_column = _column("Platform's ids", "They are kept with the accounts.")
    group_column = _column("Groups", "Choose below which of them are teams.")
    division_column = _column("Divisions", "A team joins those that all its members have.")
    has_group_lists = _switch("A cell lists several groups", "As in “Lab A, Team 3”.")
    moves_people = _switch("Move people who have a team", "Uploads stay with their team.")
    renews_links = _switch("Replace links not yet used", "The older links then stop working.")
    trusts_sign_ups = _switch(
        "Include people who signed up", "Check first that each is who their user name says."
    )

    def __init__(self, sheet: Sheet, data: Any) -> None:
        super().__init__(data)
        line = str(data.get("heading_line"))
        headings = next((row for row in sheet.rows if str(row.line) == line), None)
        columns = [
            (at, (headings and headings.cell(at)[:60]) or f"Column {at + 1}") for at in range(sheet.width)
        ]
        for field in self.fields.values():
            if isinstance(field, forms.ChoiceField):
                field.choices = [("", "None"), *columns]

    def plan(self, sheet: Sheet) -> RosterPlan:
        given = self.cleaned_data | {"groups": self.data}
        layout = SheetLayout._make(given[name] for name in SheetLayout._fields)
        return RosterPlan(sheet, layout, Choices._make(given[name] for name in Choices._fields))


@for_organisers
@never_cache
def roster(request: HttpRequest) -> HttpResponse:
    upload = UploadForm(posted(request), request.FILES or None)
    try:
        if "text" in request.POST:
            sheet = Sheet(signing.loads(request.POST["text"], salt=__name__))
            return _preview(request, sheet, request.POST)
        if upload.is_valid():
            sheet = Sheet(text := upload.cleaned_data["roster"])
            first = {"text": signing.dumps(text, salt=__name__, compress=True)}
            first |= sheet.suggested_layout()._asdict()
            return _preview(request, sheet, first | {"moves_people": True, "renews_links": True})
    except ValidationError as error:
        upload.add_error("roster", error)
    except signing.BadSignature:
        upload.add_error("roster", "That preview is damaged. Upload the roster again.")
    return render(request, "organiser/roster.html", {"form": upload})


def _preview(request: HttpRequest, sheet: Sheet, data: Any) -> HttpResponse:
    form = PreviewForm(sheet, data)
    if form.is_valid() and "apply" in data:
        with saving(form):
            for model in (Team, User):  # nobody joins, leaves or signs in between the check and the change
                list(model.objects.select_for_update(no_key=True).order_by("pk").values_list("pk"))
            checked = form.plan(sheet)
            if checked.problems or checked.fingerprint() != data["apply"]:
                raise ValidationError(_OUT_OF_DATE)
            checked.apply()
            rows = [_row_of_links(request, person) for person in checked.people.values()]
        if not form.errors:
            note(request, f"Applied, for {', '.join(one.user.username for one in checked.people.values())}")
            links = b64encode(csv_bytes([("username", "team", "link"), *rows])).decode()
            return render(request, "organiser/roster_applied.html", {"links": links, "people": len(rows)})
    plan = form.plan(sheet) if form.cleaned_data.keys() == form.fields.keys() else None
    return render(request, "organiser/roster_preview.html", {"form": form, "plan": plan})


def _row_of_links(request: HttpRequest, person: Person) -> tuple[str, str, str]:
    if person.gets_link:
        link = password_link(request, person.user)
    elif not person.user.is_active:
        link = "is barred"
    else:
        link = "has an account already" if person.user.has_usable_password() else "keeps the earlier link"
    return as_text(person.user.username), as_text(person.team), link
