"""For the rare jobs that have no page of their own: renaming, moving a member, naming another organiser."""

from django.contrib import admin
from django.contrib.auth.models import Group
from django.forms import BaseForm
from django.http import HttpRequest

from judger.server.accounts.models import Team, User

admin.site.site_header = admin.site.site_title = "Accounts and teams"
admin.site.unregister(Group)


class _OnlyChanges(admin.ModelAdmin):  # type: ignore[type-arg]
    """Games refer to teams for ever."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False


@admin.register(User)
class UserAdmin(_OnlyChanges):
    fields = list_display = ("username", "team", "is_organiser", "is_active")
    search_fields = ("username", "team__name")

    def save_model(self, request: HttpRequest, user: User, form: BaseForm, change: bool) -> None:
        """Whoever is moved or barred knows their team's code."""
        if {"team", "is_active"} & set(form.changed_data) and (former := form.initial["team"]):
            Team.objects.get(pk=former).renew_code()
        user.save()


@admin.register(Team)
class TeamAdmin(_OnlyChanges):
    fields = list_display = search_fields = ("name",)
