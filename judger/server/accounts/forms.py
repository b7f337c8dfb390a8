from typing import Any

from django import forms
from django.contrib.auth.forms import BaseUserCreationForm, UsernameField
from django.core.exceptions import ValidationError
from django.utils.crypto import constant_time_compare

from judger.server.accounts import teams
from judger.server.accounts.models import User, name_key
from judger.server.contest import config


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
        if not (name or code):
            raise ValidationError("Give a name for a new team, or a team code.")
        teams.join(user, teams.team_with_code(code) if code else teams.new_team(name))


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

    def place(self, user: User) -> None:
        if not self.cleaned_data["team_name"] and "@" not in user.username:  # an address is not for everyone
            self.cleaned_data["team_name"] = user.username
        super().place(user)

    def clean_invitation_code(self) -> None:
        given = self.cleaned_data["invitation_code"]
        if not constant_time_compare(name_key(given), name_key(config().invitation_code)):
            raise ValidationError("That is not the invitation code.")
