from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.contrib.auth.forms import BaseUserCreationForm, UsernameField
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.utils.crypto import constant_time_compare

from judger.server.accounts import teams
from judger.server.accounts.models import User, name_key
from judger.server.contest import config


@contextmanager
def saving(form: forms.BaseForm) -> Iterator[None]:
    """One transaction. If it fails, the form says why and the code after the block runs."""
    try:
        with transaction.atomic():
            yield
    except ValidationError as error:
        form.add_error(None, error.messages)
    except IntegrityError:
        form.add_error(None, "Someone has just taken that name.")


class AccountForm(BaseUserCreationForm):  # type: ignore[type-arg]
    class Meta:
        model = User
        fields = ("username",)
        field_classes = {"username": UsernameField}  # noqa: RUF012

    def __init__(self, *data: Any, **options: Any) -> None:
        super().__init__(*data, **options)
        self.fields["password1"].help_text = "At least 8 characters."
        self.fields["password2"].label, self.fields["password2"].help_text = "Password again", ""


class TeamForm(forms.Form):
    team_name = forms.CharField(required=False, help_text="For a new team. Everyone will see it.")
    team_code = forms.CharField(
        required=False, help_text="Or join a team, by the code that a member gave you."
    )

    def place(self, user: User) -> None:
        name, code = self.cleaned_data["team_name"], self.cleaned_data["team_code"]
        teams.join(user, teams.team_with_code(code) if code else teams.new_team(name or user.username))


class SignUpForm(TeamForm, AccountForm):
    invitation_code = forms.CharField()
    field_order = ("invitation_code", "username", "password1", "password2")

    def __init__(self, *data: Any, **options: Any) -> None:
        super().__init__(*data, **options)
        self.fields[
            "team_name"
        ].help_text = "Everyone will see it. Leave it empty to play under your user name."
        if config().sign_up != "code":
            del self.fields["invitation_code"]
        if config().team_size == 1:
            self.fields["team_code"].widget = forms.HiddenInput()

    def clean_invitation_code(self) -> None:
        given = self.cleaned_data["invitation_code"]
        if not constant_time_compare(name_key(given), name_key(config().invitation_code)):
            raise ValidationError("That is not the invitation code.")
