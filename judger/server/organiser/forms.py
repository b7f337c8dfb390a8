"""Declares the forms for the settings, and for having games played again."""

from datetime import datetime
from typing import Any, Literal, get_args, get_origin

from django import forms
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from judger.server.accounts.models import Team
from judger.server.config import Config
from judger.server.contest import config


class MomentField(forms.DateTimeField):
    """A moment that is sent with its time zone. server.js lets the reader edit it in their own."""

    widget = forms.TextInput(attrs={"class": "moment", "placeholder": "2030-03-01T18:00:00+01:00"})

    def prepare_value(self, value: Any) -> Any:
        return value.isoformat() if isinstance(value, datetime) else value


class SettingsForm(forms.Form):
    """This form edits the settings that have a title. `Config` checks them."""

    def __init__(self, data: Any) -> None:
        super().__init__(data, initial=config().model_dump())
        add_settings(self, Config)

    def changes(self) -> dict[str, Any]:
        return {key: self.cleaned_data[key] for key in self.changed_data}


def add_settings(form: forms.Form, model: type[BaseModel]) -> None:
    """Give a form a field for each of the model's settings that has a title."""
    for key, setting in model.model_fields.items():
        if setting.title:
            form.fields[key] = field = _field_for(setting)
            field.label, field.help_text = setting.title, setting.description or ""
            field.show_hidden_initial = True  # so that a form left open undoes no later change


def _field_for(setting: FieldInfo) -> forms.Field:
    if get_origin(setting.annotation) is Literal:
        return forms.ChoiceField(choices=[(word, word) for word in get_args(setting.annotation)])
    plain: dict[object, forms.Field] = {
        str: forms.CharField(required=setting.default != ""),
        int: forms.IntegerField(),
        int | None: forms.IntegerField(required=False),
        float: forms.FloatField(),
        bool: forms.BooleanField(required=False),
    }
    return plain.get(setting.annotation) or MomentField(required=False)


class AgainForm(forms.Form):
    since = MomentField(label="Games that ended since")
    until = MomentField(required=False, label="and before")
    team = forms.ModelChoiceField(Team.objects.listed(), required=False, empty_label="Every team")
