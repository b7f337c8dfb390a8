"""Declares the form that schedules an event. It edits contest.toml, like the Settings page."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.text import slugify

from judger.errors import CallerError
from judger.option_kinds import GameValues
from judger.server.config import EventTerms
from judger.server.config_text import BadConfig
from judger.server.contest import config, folder
from judger.server.events import schedule
from judger.server.events.models import Event
from judger.server.organiser.forms import add_settings


class EventForm(forms.Form):
    """This form edits the event that has `key`, or without one, makes a new event."""

    def __init__(self, data: Any, key: str = "") -> None:
        self._key, terms = key, config().events.get(key)
        super().__init__(data, initial=(terms or EventTerms()).model_dump())
        add_settings(self, EventTerms)
        self.fields["options"], self.fields["maps"] = (
            kind(required=False, label=old.label, help_text=old.help_text, show_hidden_initial=True)
            for kind, old in ((_OptionLines, self.fields["options"]), (_Lines, self.fields["maps"]))
        )
        others = Event.objects.current().exclude(key=key).values_list("key", "name")
        self.fields["after"] = forms.ChoiceField(
            choices=[("", "The ladder"), *others],
            required=False,
            label="Entrants and seeding from",
            show_hidden_initial=True,
        )
        self.fields["name"].required, self.fields["name"].help_text = not key, ""

    def save(self) -> bool:
        """Write the event to contest.toml and put it in force, or add the errors and return False."""
        key = self._key or _new_key(self.cleaned_data["name"])
        usual, given = EventTerms().model_dump(), self.cleaned_data
        terms = {name: None if given[name] == usual[name] else given[name] for name in self.changed_data}
        try:
            wanted = folder().config_with({"events": {key: terms}}).events[key]
            if not ((event := schedule.current(key)) and event.has_begun):
                schedule.checked_maps(wanted)
            folder().change_config({"events": {key: terms}})
        except BadConfig as error:
            for place, problem in error.problems.items():
                if (name := place.removeprefix(f"events.{key}.")) in self.fields and name != place:
                    self.add_error(name, f"{problem.capitalize()}.")
                else:
                    self.add_error(None, f"`{place}`: {problem}.")
        except CallerError as error:
            self.add_error(None, str(error))
        else:
            schedule.follow()
        return not self.errors


def _new_key(name: str) -> str:
    taken = {*config().events, *Event.objects.values_list("key", flat=True)}
    key = base = slugify(name).strip("-_")[:34] or "event"
    number = 1
    while key in taken:
        key = f"{base}-{(number := number + 1)}"
    return key


class _Lines(forms.Field):
    """A list of words, one on each line."""

    widget = forms.Textarea(attrs={"rows": 2})

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> Any:
        if "\0" in (text := self.prepare_value(value) or ""):
            raise ValidationError("Null characters are not allowed.")
        return [line.strip() for line in text.splitlines() if line.strip()]


class _OptionLines(_Lines):
    def prepare_value(self, value: Any) -> Any:
        return "\n".join(f"{name}={one}" for name, one in value.items()) if isinstance(value, dict) else value

    def to_python(self, value: Any) -> Any:
        try:
            return dict(map(GameValues.parsed, super().to_python(value)))
        except CallerError:
            raise ValidationError("Each line should be a name and a value, such as rounds=5.") from None
