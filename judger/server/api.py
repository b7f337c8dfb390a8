"""Serves the JSON API, which /api/docs describes."""

from datetime import datetime
from typing import Annotated, Any

from django.http import FileResponse, HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils import timezone
from ninja import Field, File, Form, NinjaAPI, Query, Schema, Status, UploadedFile
from ninja.security import HttpBearer
from pydantic import BaseModel, ConfigDict

from judger import __version__
from judger.server.accounts.models import Team, Token, User
from judger.server.contest import Refused, config, link, received
from judger.server.ladder import games, replays
from judger.server.ladder.models import Result, Rules
from judger.server.ladder.standings import Leaderboard, division_named
from judger.server.laptop.terms import contest_zip, current_terms, starter_zip
from judger.server.middleware import as_refusal
from judger.server.pages import download, refusal
from judger.server.permissions import user_of
from judger.server.submissions import versions
from judger.server.submissions.models import Submission
from judger.server.submissions.views import own_version


class Bearer(HttpBearer):
    """Signs in by a token and never by a cookie, so that no other site can make a browser call the API."""

    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        return Token.owner(token)


def _may_visit(request: HttpRequest) -> bool:
    return config().public or bool(user_of(request) or Bearer()(request))


def _user(request: HttpRequest) -> User:
    user: User = request.auth  # type: ignore[attr-defined]
    return user


api = NinjaAPI(title="judger contest", version=__version__, auth=Bearer(), urls_namespace="api")


@api.exception_handler(Exception)
def _explain(request: HttpRequest, error: Any) -> HttpResponseBase:
    if not (refused := as_refusal(error)):
        raise error
    return refusal(request, refused)


class ContestJson(Schema):
    title: str
    game: str
    seats: int
    now: datetime
    opens: datetime | None
    deadline: datetime | None
    upload_mb: int


class StandingJson(BaseModel):  # a `Schema` takes several times as long over each row
    model_config = ConfigDict(from_attributes=True)

    rank: int | None = Field(description="While provisional, its team's earlier place, if it had one.")
    team: int
    name: str
    is_house: bool
    version: int
    rating: float | None = Field(description="In Elo, or the mean score if the game ranks by score.")
    mean_score: float | None = Field(description="The same as `rating`, if the game ranks by score.")
    is_provisional: bool = Field(description="It has too few games for a `rating`.")
    low: float | None = Field(description="With `high`, the 95% interval, once there are games enough.")
    high: float | None
    games: int


class LeaderboardJson(Schema):
    standings: list[StandingJson]


class Version(Schema):
    id: int
    number: int
    received: datetime
    note: str
    state: Submission.State
    is_active: bool
    active: int | None = Field(description="The number of the team's active version.")
    is_only_tried: bool = Field(
        validation_alias="team.is_for_trials", description="An organiser with no team sent it."
    )
    is_delayed: bool = Field(description="Its trial met a fault of the server's. It still counts.")
    problem: str
    output: str = Field(description="The compiler's message, or the traceback.")
    url: str

    @staticmethod
    def resolve_active(version: Submission, context: dict[str, Any]) -> int | None:
        if "active" not in context:  # all the versions in one answer are of one team
            context["active"] = version.team.submissions.filter(is_active=True).first()
        return context["active"].number if context["active"] else None

    @staticmethod
    def resolve_url(version: Submission, context: dict[str, Any]) -> str:
        return link(context["request"], reverse("submission", args=[version.pk]))


class PlayerJson(Schema):
    seat: int
    team: int = Field(validation_alias="version.team_id")
    name: str = Field(validation_alias="version.team.name")
    number: int = Field(validation_alias="version.number", description="Of the version that played.")
    place: int | None
    score: float
    verdict: str


class GameJson(Schema):
    id: int
    finished: datetime
    is_rated: bool = Field(validation_alias="set.is_rated")
    state: str = Field(validation_alias="set.state", description="done, or void if it was played again.")
    reason: str
    has_log: bool = Field(description="False once its log was removed to make room.")
    players: list[PlayerJson] = Field(validation_alias="seats")


class Games(Schema):
    games: list[GameJson]


class Versions(Schema):
    submissions: list[Version]


class AccountJson(Schema):
    user: str = Field(validation_alias="username")
    team: int | None = Field(validation_alias="team_id")
    team_name: str | None = Field(None, validation_alias="team.name")


class TeamJson(Schema):
    id: int
    name: str


class Teams(Schema):
    teams: list[TeamJson]


class TermsJson(Schema):
    title: str
    judger: str = Field(description="The server's version of judger, with a hash of its files.")
    game: str
    game_kind: str = Field(description="game, or logic for an outside logic.")
    game_version: str
    game_source: str = Field(description="Where a laptop gets the game: judger, server or nowhere.")
    seats: int
    options: dict[str, int | str]
    limits: dict[str, int | float]
    languages: list[str] = Field(description="Those that have a starter.")
    stamp: str = Field(description="It changes whenever these terms or the contest's files do.")


class Challenge(Schema):
    challenges_left: int


RowId = Annotated[int, Field(ge=1, le=2**62)]
VersionNumber = Annotated[int, Field(ge=1, le=10**9)]


class GameFilter(Schema):
    team: RowId | None = None
    rival: RowId | None = Field(None, description="With `team`.")
    result: Result | None = Field(None, description="With `team`.")
    version: VersionNumber | None = Field(None, description="With `team`: the number of its version.")
    before: RowId | None = Field(None, description="A game's id, for the next page.")


@api.get("/contest", response=ContestJson, auth=_may_visit)
def contest(request: HttpRequest) -> dict[str, Any]:
    """Get the contest's dates and limits, and the server's clock."""
    rules = Rules.current()
    return config().model_dump() | {"game": rules.game.name, "seats": rules.seats, "now": timezone.now()}


@api.get("/account", response=AccountJson)
def account(request: HttpRequest) -> User:
    """Get the user whose token this is, and their team."""
    return _user(request)


@api.get("/terms", response=TermsJson)
def terms(request: HttpRequest) -> dict[str, Any]:
    """Get the game, options and limits with which the ladder plays, for `judger start`."""
    return current_terms()


@api.get("/files")
def contest_files(request: HttpRequest) -> FileResponse:
    """Download the rules, and if the game is shared, the game and the ladder's maps."""
    return download("contest.zip", contest_zip())


@api.get("/starters/{language}")
def starter(request: HttpRequest, language: str) -> FileResponse:
    """Download a bot that plays."""
    return download("mybot.zip", starter_zip(language))


@api.get("/teams", response=Teams, auth=_may_visit)
def teams(request: HttpRequest) -> dict[str, Any]:
    """List the teams and the house bots."""
    return {"teams": Team.objects.listed()}


@api.get("/leaderboard", response=LeaderboardJson, auth=_may_visit)
def leaderboard(request: HttpRequest, division: str = "") -> LeaderboardJson:
    """List each team's active version, the best first. A division's teams are ranked among themselves."""
    rows = Leaderboard(Rules.current()).standings(division_named(division))
    return LeaderboardJson.model_validate({"standings": rows})


@api.post("/submissions", response={201: Version})
def submit(
    request: HttpRequest, file: File[UploadedFile], note: Form[str] = "", params: Form[str] = ""
) -> Status[Submission]:
    """Upload a source file or an archive. Ask for it by its id until its state is no longer `waiting`."""
    user = _user(request)
    return Status(201, versions.receive(user, versions.team_for(user), file, received(request), note, params))


@api.get("/submissions", response=Versions)
def submissions(request: HttpRequest) -> dict[str, Any]:
    """List your team's versions, the newest first."""
    team = versions.team_for(_user(request))
    return {"submissions": team.submissions.order_by("-number") if team else []}


@api.get("/submissions/{int:pk}", response=Version)
def submission(request: HttpRequest, pk: int) -> Submission:
    return own_version(_user(request), pk)


@api.get("/games", response=Games, auth=_may_visit)
def list_games(request: HttpRequest, wanted: Query[GameFilter]) -> dict[str, Any]:
    """List games, fifty at a time, the newest first."""
    return {"games": games.find_games(**wanted.model_dump())}


@api.get("/games/{int:pk}/log")
def log(request: HttpRequest, pk: int, version: int | None = None) -> FileResponse:
    """Download your own side of a game. If two of your versions played it, `version` is the number of one."""
    match = games.find_game(user := _user(request), pk)
    own = games.own_seats(user, match)
    seats = (one.seat for one in match.seats if one.seat in own and one.version.number == version)
    return replays.log_download(user, match, next(seats, None))


@api.post("/teams/{int:pk}/challenge", response={201: Challenge})
def challenge(request: HttpRequest, pk: int) -> Status[dict[str, int]]:
    """Ask for unrated games against a team or a house bot."""
    if not (team := _user(request).team):
        raise Refused("You are in no team yet.", 403)
    games.queue_challenge(team, get_object_or_404(Team.objects.listed(), pk=pk))
    return Status(201, {"challenges_left": games.challenges_left(team)})
