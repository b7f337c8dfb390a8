"""Lists every address of the server."""

from django.contrib import admin
from django.contrib.auth.views import LogoutView
from django.urls import include, path, register_converter
from django.urls.converters import IntConverter
from django.views.generic import RedirectView

from judger.server import pages, rules_page
from judger.server.accounts import oidc
from judger.server.accounts import views as accounts
from judger.server.announcements import views as announcements
from judger.server.api import api
from judger.server.ladder import views as ladder
from judger.server.organiser import roster
from judger.server.organiser import views as organiser
from judger.server.record.views import record
from judger.server.submissions import views as submissions


class _Id(IntConverter):
    regex = "[0-9]{1,18}"  # which every database's integers hold


register_converter(_Id, "id")

urlpatterns = [
    path("", ladder.leaderboard, name="leaderboard"),
    path("standings", ladder.standings, name="standings"),
    path("style.css", pages.stylesheet, name="style"),
    path("", include("judger.server.workshop.urls")),
    path("", include("judger.server.ladder.urls")),
    path("laptop/", include("judger.server.laptop.urls")),
    path("rules/", rules_page.rules, name="rules"),
    path("starter/<str:language>.zip", rules_page.starter, name="starter"),
    path("game.zip", rules_page.game, name="game-download"),
    path("teams/<id:pk>/", ladder.team, name="team"),
    path("teams/<id:pk>/rivals/", ladder.rivals, name="rivals"),
    path("teams/<id:pk>/challenge", ladder.challenge, name="challenge"),
    path("games/", ladder.games, name="games"),
    path("games/<id:pk>/", ladder.game, name="game"),
    path("games/<id:pk>/log", ladder.log, name="log"),
    path("submissions/", submissions.submissions, name="submissions"),
    path("submissions/<id:pk>/", submissions.submission, name="submission"),
    path("submissions/<id:pk>/download", submissions.download, name="download"),
    path("submissions/<id:pk>/activate", submissions.activate, name="activate"),
    path("", include("judger.server.events.urls")),
    path("", include("judger.server.afterwards.urls")),
    path("announcements/", announcements.announcements, name="announcements"),
    path("announcements/new", announcements.announce, name="announce"),
    path("announcements/<id:pk>/read", announcements.mark_read, name="read-announcements"),
    path("announcements/<id:pk>/remove", announcements.remove, name="remove-announcement"),
    path("sign-up/", accounts.sign_up, name="sign-up"),
    path("sign-in/", accounts.SignIn.as_view(), name="sign-in"),
    path("oidc/", oidc.sign_in, name="oidc"),
    path("oidc/connect", oidc.connect, name="oidc-connect"),
    path("oidc/return", oidc.come_back, name="oidc-return"),
    path("sign-out", LogoutView.as_view(), name="sign-out"),
    path("welcome/<str:key>/", accounts.first_organiser, name="first-organiser"),
    path("password/<uidb64>/<token>/", accounts.SetPassword.as_view(), name="set-password"),
    path("account/", accounts.account, name="account"),
    path("account/password/", accounts.change_password, name="change-password"),
    path("account/team-code", accounts.renew_team_code, name="team-code"),
    path("account/tokens", accounts.new_token, name="new-token"),
    path("account/tokens/<id:token>/revoke", accounts.revoke_token, name="revoke-token"),
    path("organiser/", organiser.overview, name="organiser"),
    path("organiser/faults/clear", organiser.clear_faults, name="clear-faults"),
    path("organiser/settings/", organiser.settings, name="settings"),
    path("organiser/people/", organiser.people, name="people"),
    path("organiser/people/<id:pk>/link", organiser.reset_password, name="reset-password"),
    path("organiser/record/", record, name="record"),
    path("organiser/roster/", roster.roster, name="roster"),
    path("organiser/teams/<id:pk>/", organiser.team_versions, name="team-versions"),
    path("organiser/teams/<id:pk>/disqualify", organiser.disqualify, name="disqualify"),
    path("organiser/uploads/<id:pk>/again", organiser.retry_upload, name="retry-upload"),
    path("organiser/again/", organiser.again, name="again"),
    path("organiser/games/<id:pk>/again", organiser.again_one, name="again-one"),
    # The admin's own pages for passwords have no rate limit.
    path(
        "admin/login/", RedirectView.as_view(pattern_name="sign-in", query_string=True), name="admin-sign-in"
    ),
    path("admin/password_change/", accounts.change_password, name="admin-password"),
    path("admin/", admin.site.urls),
    path("api/", api.urls),
]

handler400, handler403 = pages.bad_request, pages.forbidden
handler404, handler500 = pages.not_found, pages.server_error
