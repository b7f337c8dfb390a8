"""Serves the page that fills in a gradebook. The file travels with the form, and is never stored."""

from base64 import b64encode
from typing import Any

from django import forms
from django.core import signing
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from judger.errors import CallerError, JudgerError
from judger.runs.gradebook import MAX_MEGABYTES, Gradebook, SheetLine
from judger.runs.grading import FilledGradebook, Student, fill
from judger.server.accounts.models import User, name_key
from judger.server.afterwards.marks import marks_of_people
from judger.server.events.models import Event
from judger.server.pages import posted
from judger.server.permissions import for_organisers
from judger.text import one_line

_HOW_TO_MATCH = {
    "Canvas": "Canvas's ID finds those who came from a roster that had it. Add the same file as a roster "
    "under People, which keeps each person's ID, or choose a column that holds their user names.",
    "Moodle": "Moodle's list of participants lacks the numbers in this worksheet, which are new for each "
    "assignment. So choose the column that holds people's user names here, such as their email addresses. "
    "Or add this worksheet as a roster under People, with its first column as the platform's ids.",
}


class GradebookUpload(forms.Form):
    gradebook = forms.FileField(
        help_text="Canvas's exported gradebook, or the grading worksheet of an assignment in Moodle."
    )


class MarksForm(forms.Form):
    """The organiser's choices: a weight for each event, and how to read the gradebook."""

    file = forms.CharField(widget=forms.HiddenInput)
    column = forms.TypedChoiceField(label="Column", required=False, coerce=int, empty_value=None)
    out_of = forms.FloatField(
        label="Maximum", required=False, min_value=0.01, max_value=1e6, help_text="Only if the file lacks it."
    )
    names = forms.TypedChoiceField(label="Match people by", required=False, coerce=int, empty_value=None)
    absent_as_zero = forms.BooleanField(
        label="A missed event counts as 0",
        required=False,
        help_text="Otherwise that person gets no mark. A fault of the server's never counts as 0.",
    )
    by_present_teams = forms.BooleanField(
        label="Go by today's teams",
        required=False,
        help_text="Otherwise each event counts for the team that a person was in as it began.",
    )

    def __init__(self, book: Gradebook, events: list[Event], data: Any) -> None:
        super().__init__(data)
        self._book, self._events = book, {f"weight-{event.pk}": event for event in events}
        for name, event in self._events.items():
            label = f"Weight of {event}"
            self.fields[name] = forms.FloatField(label=label, required=False, min_value=0, max_value=1e6)
        self.order_fields(self._events)
        self.fields["names"].help_text = _HOW_TO_MATCH[book.title]
        headings, columns = [one_line(heading, 60) for heading in book.headings], book.columns_for_marks()
        choices: dict[str, list[tuple[object, str]]] = {
            "column": [("", "Choose one")] * (len(columns) > 1),
            "names": [("", f"The platform's id, in {headings[book.id_column]}")],
        }
        choices["column"] += [(at, headings[at]) for at in columns]
        choices["names"] += [(at, f"User name, in {heading}") for at, heading in enumerate(headings)]
        for name, field in self.fields.items():
            if isinstance(field, forms.ChoiceField):
                field.choices = choices[name]

    def filled(self) -> FilledGradebook:
        book, given = self._book, self.cleaned_data
        if not (weights := {event: given[name] for name, event in self._events.items() if given[name]}):
            raise CallerError("Give a weight to each event that counts, such as 30 and 70.")
        marks = marks_of_people(weights, given["absent_as_zero"], given["by_present_teams"])
        names = given["names"]

        # The whole of "Participant 1234" must match, since a roster's 1234 is another of Moodle's numbers.
        def id_of(row: SheetLine) -> str:
            return name_key(row.cell(book.id_column if names is None else names))

        def own_id(user: User) -> str:
            return name_key(user.platform_id) if names is None else user.key

        students = [Student(user.username, own_id(user), mark) for user, mark in marks.items()]
        column = None if given["column"] is None else book.headings[given["column"]]
        if not (filled := fill(book, students, id_of, column, given["out_of"])).matched:
            raise CallerError(f"Nobody matches by {self._matched_by()}. {_HOW_TO_MATCH[book.title]}")
        return filled._replace(headline=f"{filled.headline} They were matched by {self._matched_by()}.")

    def _matched_by(self) -> str:
        if (at := self.cleaned_data["names"]) is None:
            return f"the platform's id, in {one_line(self._book.headings[self._book.id_column], 60)}"
        return f"user name, in {one_line(self._book.headings[at], 60)}"


@for_organisers
@never_cache
def gradebook(request: HttpRequest) -> HttpResponse:
    events = [event for event in Event.objects.current() if event.has_results]
    upload = GradebookUpload(posted(request), request.FILES or None)
    try:
        if "file" in request.POST:
            content = signing.loads(request.POST["file"], salt=__name__).encode("latin-1")
            return _choices(request, MarksForm(Gradebook(content), events, request.POST))
        if upload.is_valid():
            book = Gradebook(content := upload.cleaned_data["gradebook"].read((MAX_MEGABYTES << 20) + 1))
            first: dict[str, object] = {f"weight-{event.pk}": 1 for event in events if len(events) == 1}
            first["file"] = signing.dumps(content.decode("latin-1"), salt=__name__, compress=True)
            return _choices(request, MarksForm(book, events, first))
    except CallerError as error:
        upload.add_error("gradebook", str(error))
    except signing.BadSignature:
        upload.add_error("gradebook", "That form is damaged. Upload the gradebook again.")
    return render(request, "afterwards/gradebook.html", {"form": upload, "events": events})


def _choices(request: HttpRequest, form: MarksForm) -> HttpResponse:
    context: dict[str, Any] = {"form": form}
    try:
        if form.is_valid():
            context |= {"filled": (filled := form.filled()), "file": b64encode(filled.content).decode()}
    except JudgerError as error:
        context["question"] = error.worded(
            lambda name: f"“{form[name].label if name in form.fields else name}”"
        )
    return render(request, "afterwards/marks.html", context)
