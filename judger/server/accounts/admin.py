"""Sets up Django's admin for the rare jobs with no page of their own: renaming, moving, barring and roles."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.auth.models import Group
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import redirect
from django.urls import reverse_lazy

from judger.server.accounts.links import end_password_links
from judger.server.accounts.models import Team, User
from judger.server.contest import note

admin.site.site_header = admin.site.site_title = "Accounts and teams"
admin.site.site_url = reverse_lazy("leaderboard")  # type: ignore[assignment]
admin.site.unregister(Group)


class _OnlyChanges(admin.ModelAdmin):  # type: ignore[type-arg]
    """This admin neither adds nor deletes, because games refer to teams for ever."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False

    def construct_change_message(self, request: HttpRequest, form: Any, *args: Any, **options: Any) -> Any:
        for name in form.changed_data:
            note(request, f"{name} → {form.cleaned_data[name]}")
        return super().construct_change_message(request, form, *args, **options)

    def response_post_save_change(self, request: HttpRequest, obj: object) -> Any:
        return redirect("people" if User.objects.get(pk=request.user.pk or 0).is_organiser else "leaderboard")

    def message_user(self, request: HttpRequest, message: Any, *args: Any, **options: Any) -> None:
        super().message_user(request, "The change is saved.")  # its own has HTML, which cookies do not keep


class _UserForm(forms.ModelForm):  # type: ignore[type-arg]
    team = forms.ModelChoiceField(
        Team.objects.of_people().order_by("key"),
        required=False,
        empty_label="No team",
        help_text="The team size does not bind you here. A team with no members stops competing.",
    )

    def clean(self) -> None:
        """Keep an organiser who can sign in. The lock makes two who demote each other take turns."""
        super().clean()
        organisers = User.objects.select_for_update(no_key=True).filter(is_organiser=True, is_active=True)
        able = [user.pk for user in organisers.order_by("pk") if user.has_usable_password()]
        stays = self.cleaned_data["is_organiser"] and self.cleaned_data["is_active"]
        if self.instance.is_organiser and not stays and not set(able) - {self.instance.pk}:
            raise ValidationError("This is the only organiser who can sign in. Make another one first.")


@admin.register(User)
class UserAdmin(_OnlyChanges):
    form = _UserForm
    fields = list_display = ("username", "team", "is_organiser", "is_assistant", "is_active")
    search_fields = ("username", "team__name")

    def save_model(self, request: HttpRequest, user: User, form: forms.BaseForm, change: bool) -> None:
        """Save the user, and end the team code and the link that someone moved or barred still has."""
        user.save(update_fields=[*form.changed_data, "key"])
        if {"team", "is_active"} & set(form.changed_data) and (former := form.initial["team"]):
            Team.objects.get(pk=former).renew_code()
        # An assistant may hold a link that was made while this user was a student.
        if not user.is_active or {"is_organiser", "is_assistant"} & set(form.changed_data):
            end_password_links(user)
        if user.is_staff and user.had_assistants_link:  # with which the assistant could choose the password
            user.set_unusable_password()
            user.had_assistants_link = False
            user.save(update_fields=["password", "had_assistants_link"])
            user.end_other_ways_in()
            why = f"An assistant once made a link for {user}, so their password has ended."
            messages.warning(request, f"{why} Send them a new password link.")


@admin.register(Team)
class TeamAdmin(_OnlyChanges):
    fields = list_display = search_fields = ("name",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Team]:
        return Team.objects.listed()

    def save_model(self, request: HttpRequest, team: Team, form: forms.BaseForm, change: bool) -> None:
        team.save(update_fields=["name", "key"])
