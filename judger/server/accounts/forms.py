"""Declares the forms for signing up, signing in and choosing a team."""

from typing import Any

from django import forms
from django.contrib.auth.backends import AllowAllUsersModelBackend
from django.contrib.auth.forms import AuthenticationForm, BaseUserCreationForm, UsernameField
from django.core.exceptions import ValidationError
from django.utils.crypto import constant_time_compare

from judger.server.accounts import teams
from judger.server.accounts.models import BARRED, User, name_key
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


class SignInForm(AuthenticationForm):
    error_messages = {  # noqa: RUF012
        "invalid_login": "The user name or the password is wrong.",
        "inactive": BARRED,
    }

    def clean(self) -> dict[str, Any]:
        """Check the password first, so that only its owner learns that an account is barred."""
        if not self.errors:
            self.user_cache = AllowAllUsersModelBackend().authenticate(self.request, **self.cleaned_data)
            if not self.user_cache:
                raise self.get_invalid_login_error()
            self.confirm_login_allowed(self.user_cache)
        return self.cleaned_data


class TeamForm(forms.Form):
    team_name = forms.CharField(required=False, help_text="For a new team. Everyone will see it.")
    team_code = forms.CharField(
        required=False, help_text="Or join a team, by the code that a member gave you."
    )

    def place(self, user: User) -> None:
        name, code = self.cleaned_data["team_name"], self.cleaned_data["team_code"]
        if bool(name) == bool(code):
            raise ValidationError("Give a name for a new team or a team code, but not both.")
        teams.join(user, teams.team_with_code(code) if code else teams.new_team(name))


class SignUpForm(TeamForm, AccountForm):
    invitation_code = forms.CharField()
    field_order = ("invitation_code", "username", "password1", "password2")

    def __init__(self, *data: Any, **options: Any) -> None:
        super().__init__(*data, **options)
        self.fields["team_name"].help_text = "Everyone will see it. Leave it empty for a made-up name."
        if config().sign_up != "code":
            del self.fields["invitation_code"]
        if config().team_size == 1:
            self.fields["team_code"].widget = forms.HiddenInput()

    def place(self, user: User) -> None:
        if not (self.cleaned_data["team_name"] or self.cleaned_data["team_code"]):
            self.cleaned_data["team_name"] = teams.anonymous_name()
        super().place(user)

    def clean_invitation_code(self) -> None:
        given = self.cleaned_data["invitation_code"]
        if not constant_time_compare(name_key(given), name_key(config().invitation_code)):
            raise ValidationError("That is not the invitation code.")
