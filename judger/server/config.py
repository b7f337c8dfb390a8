"""Declares the settings of contest.toml once, for its checks, its comments and the organiser's form."""

import re
import secrets
from datetime import UTC, datetime
from typing import Annotated, Any, Literal, TypeVar
from urllib.parse import urlsplit

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, create_model, field_validator

from judger.bots.files import MAX_MEGABYTES
from judger.games import ResolvedGame
from judger.match.settings import LIMITS, make_settings
from judger.option_kinds import WholeNumber
from judger.runs.plan import MAX_BOTS, USUAL_GAMES, USUAL_ROUNDS
from judger.sandbox import BACKENDS
from judger.stats.ladder import ENOUGH_GAMES

EVENT_KEY = "[A-Za-z0-9][A-Za-z0-9_-]{0,39}"
_AFRESH = "Changing it starts the ratings afresh."
_Moment = Annotated[
    AwareDatetime, Field(gt=datetime(2000, 1, 1, tzinfo=UTC), lt=datetime(3000, 1, 1, tzinfo=UTC))
]
_Model = TypeVar("_Model", bound=BaseModel)
_Count = Annotated[int, Field(ge=0, le=10**9)]

# These depend on more than the file, so they come into force only when the server has checked them.
GAME_KEYS = ["game", "logic"]
RULE_KEYS = ["seats", "options", "opening", "maps"]  # the only ones of them that need no restart
SANDBOX_KEYS = ["sandbox", "python"]
CHECKED_KEYS = [*GAME_KEYS, *RULE_KEYS, *SANDBOX_KEYS, "house_bots", "address"]
SECRET_KEYS = ["invitation_code", "oidc_client_secret"]  # the record never holds their values


def _about(title: str, description: str, example: object = None) -> Any:
    return Field(title=title, description=description, examples=[example])


def _with_limits(model: type[_Model]) -> type[_Model]:
    """Add a setting for each limit of a match, as `judger match` declares it."""
    fields: dict[str, Any] = {}
    for name, kind in LIMITS.items():
        title = kind.noun.capitalize() + ", MB" * (kind.metavar == "MB")
        about = Field(
            kind.default, ge=kind.least, le=kind.most, title=title, description=f"{kind.help} {_AFRESH}"
        )
        fields[name] = int if isinstance(kind, WholeNumber) else float, about
    return create_model(model.__name__, __base__=model, __module__=__name__, **fields)


class EventTerms(BaseModel):
    """What contest.toml says of one event. The organiser's form for it is made from these fields."""

    model_config = ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True)

    name: Annotated[str, Field(max_length=80), _about("Name", "By default its key.")] = ""
    at: Annotated[
        _Moment | None, _about("Moment", "The versions that are active then play. By default the deadline.")
    ] = None
    format: Annotated[
        Literal["round robin", "swiss", "knockout", "gauntlet"],
        _about("Format", "In a gauntlet, the first seed plays all the others."),
    ] = "round robin"
    games: Annotated[
        int | None,
        Field(ge=1, le=10_000),
        _about("Games", f"For each pairing. By default {USUAL_GAMES}, or in a Swiss round one in each seat."),
    ] = None
    rounds: Annotated[
        int | None, Field(ge=1, le=1000), _about("Rounds", f"Only for Swiss. By default {USUAL_ROUNDS}.")
    ] = None
    division: Annotated[str, _about("Division", "Only its teams enter. By default all do.")] = ""
    after: Annotated[
        str,
        _about("After", "The key of the event that gives the entrants and seeding. By default the ladder."),
    ] = ""
    top: Annotated[int | None, Field(ge=1, le=MAX_BOTS), _about("Top", "Only so many of the best enter.")] = (
        None
    )
    house: Annotated[
        Literal["out", "entrants", "baselines"],
        _about("House bots", "entrants: they take part. baselines: every team also plays each of them."),
    ] = "out"
    options: Annotated[
        dict[str, int | str],
        _about("Options", "Those that differ from the ladder's, as NAME=VALUE, one a line."),
    ] = {}
    maps: Annotated[
        list[str], _about("Maps", "Names, files or folders, one a line. By default the ladder's.")
    ] = []
    secret: Annotated[
        bool, _about("Secret", "Whether its maps and options are hidden until it is shown.")
    ] = True

    @field_validator("format", mode="before")
    @classmethod
    def _as_in_a_tournament(cls, format: object) -> object:
        return re.sub("[-_]", " ", format.lower()) if isinstance(format, str) else format


@_with_limits
class Config(BaseModel):
    """A contest's settings. Those that have a title are on the organiser's Settings page."""

    model_config = ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True, allow_inf_nan=False)

    title: Annotated[str, Field(min_length=1, max_length=80), _about("Title", "It heads every page.")] = (
        "Contest"
    )
    opens: Annotated[
        _Moment | None,
        _about("Opens", "Uploads are taken from this moment.", datetime.fromisoformat("2030-02-01T09:00+01")),
    ] = None
    deadline: Annotated[
        _Moment | None,
        _about(
            "Deadline",
            "An upload counts if all of it has arrived by this moment.",
            datetime.fromisoformat("2030-03-01T18:00+01"),
        ),
    ] = None
    public: Annotated[bool, _about("Public", "Whether visitors see the ladder without signing in.")] = True
    share_game: Annotated[
        bool,
        _about(
            "Share the game",
            "Whether a game of your own can be downloaded, with its code, its samples and the ladder's maps.",
        ),
    ] = False
    sign_up: Annotated[
        Literal["open", "code", "roster"],
        _about("Sign-up", "open: anyone. code: with the invitation code. roster: only by your links."),
    ] = "open"
    invitation_code: Annotated[
        str,
        Field(min_length=4, max_length=80, default_factory=lambda: secrets.token_hex(5)),
        _about("Invitation code", "It is asked for when sign-up is by code."),
    ]
    team_size: Annotated[int, Field(ge=1, le=100), _about("Team size", "The most members of a team.")] = 4
    upload_mb: Annotated[
        int,
        Field(ge=1, le=MAX_MEGABYTES),
        _about("Upload size, MB", "The largest upload. It may unpack to five times as much."),
    ] = 10
    uploads_per_hour: Annotated[
        _Count, _about("Uploads an hour", "For each team. Those that fail do not count.")
    ] = 20
    team_disk_mb: Annotated[
        _Count,
        _about(
            "Disk for a team, MB",
            "For all its uploads together. Its bot, unpacked or built, may be no larger.",
        ),
    ] = 2000
    challenges_per_day: Annotated[_Count, _about("Challenges a day", "For each team, in any 24 hours.")] = 20
    comparisons_per_day: Annotated[
        _Count,
        _about("Comparisons a day", "Of a team's own versions. Each has at most the games of a version."),
    ] = 5
    games_per_version: Annotated[
        int,
        Field(ge=2, le=10**6),
        _about("Games for each version", "The ladder rests when each has played about so many even games."),
    ] = ENOUGH_GAMES
    log_budget_mb: Annotated[
        _Count,
        _about(
            "Disk for logs, MB",
            "For replays and events. Beyond it the ladder's oldest replays go. Their results stay.",
        ),
    ] = 10_000

    address: Annotated[
        str | None,
        _about(
            "",
            "Where contestants reach the server, if by a proxy. It may have a path. (restart)",
            "https://bots.example.org",
        ),
    ] = None
    oidc_client_id: Annotated[
        str | None, _about("", "The id that your OpenID Connect provider gave this contest.", "contest")
    ] = None
    oidc_client_secret: Annotated[str | None, _about("", "The secret that came with it.", "...")] = None
    oidc_issuer: Annotated[
        str | None, _about("", "The provider, with which people may then sign in.", "https://id.example.edu")
    ] = None
    oidc_name: Annotated[str, Field(min_length=1), _about("", "What pages call it.")] = "your university"
    oidc_claim: Annotated[
        str, Field(min_length=1), _about("", "Its claim that holds the user name. Users must not choose it.")
    ] = "email"
    oidc_domain: Annotated[
        str | None,
        _about("", "The claim must end in @ and this, which a roster may leave out.", "example.edu"),
    ] = None
    game: Annotated[str | None, _about("", "A game's name or folder. (restart)", "../cycles")] = None
    logic: Annotated[
        str | None, _about("", "An outside logic, in place of a game. (restart)", "../logic")
    ] = None
    seats: Annotated[
        int | None, _about("", f"Bots in a game; by default the fewest above 1. {_AFRESH}", 2)
    ] = None
    options: Annotated[
        dict[str, int | str] | None, _about("", f"The game's options. {_AFRESH}", {"rounds": 5})
    ] = None
    maps: Annotated[
        list[str] | None,
        _about(
            "", f"Names of the game's maps, files or folders; by default all its own. {_AFRESH}", ["../maps"]
        ),
    ] = None
    opening: Annotated[
        bool | None, _about("", f"Whether games start from drawn positions, if they can. {_AFRESH}", True)
    ] = None
    house_bots: Annotated[
        list[str] | None,
        _about("", "The bots that are always there; by default every sample. (restart)", ["sample:random"]),
    ] = None
    sandbox: Annotated[str, _about("", f"auto, {', '.join(BACKENDS)}. (restart)")] = "auto"
    python: Annotated[
        str | None, _about("", "The interpreter for Python bots. (restart)", "/opt/bots/bin/python")
    ] = None
    events: dict[str, EventTerms] = {}

    @field_validator("events")
    @classmethod
    def _have_keys_and_an_order(cls, events: dict[str, EventTerms]) -> dict[str, EventTerms]:
        for key, terms in events.items():
            if not re.fullmatch(EVENT_KEY, key):
                raise ValueError(f"a key has up to 40 letters, digits, - and _, unlike {key[:60]!r}")
            earlier = [key]
            while terms.after in events:
                if terms.after in earlier:
                    raise ValueError(f"by `after`, {terms.after} would have to come after itself")
                earlier.append(terms.after)
                terms = events[terms.after]
        return events

    @field_validator("sandbox")
    @classmethod
    def _confines(cls, sandbox: str) -> str:
        if sandbox not in ("auto", *BACKENDS):
            raise ValueError(
                f"a server runs strangers' code, so it needs auto or one of {', '.join(BACKENDS)}"
            )
        return sandbox

    @field_validator("address")
    @classmethod
    def _is_a_site(cls, address: str) -> str:
        parts = urlsplit(address := address.rstrip("/"))
        plain = f"{parts.scheme}://{parts.netloc.lower()}{parts.path}"
        if address.lower() != plain.lower() or parts.scheme not in ("http", "https"):
            raise ValueError("it should be like https://bots.example.org or https://example.org/ai-2027")
        if not re.fullmatch(r"(/[\w~-][\w.~-]*){0,6}", parts.path, re.ASCII):
            raise ValueError("its path may have up to 6 parts, of letters, digits and - _ . ~")
        if not parts.hostname or parts.username or parts.port == 0:
            raise ValueError("it should name a host")
        return plain

    @field_validator("oidc_issuer")
    @classmethod
    def _is_a_provider(cls, issuer: str, earlier: Any) -> str:
        parts = urlsplit(issuer)
        is_here = parts.scheme == "http" and parts.hostname in ("localhost", "127.0.0.1", "::1")
        if not (is_here or (parts.scheme == "https" and parts.hostname)) or "/.well-known/" in issuer:
            raise ValueError("it should be like https://id.example.edu, without /.well-known/")
        if not (earlier.data.get("oidc_client_id") and earlier.data.get("oidc_client_secret")):
            raise ValueError("it needs `oidc_client_id` and `oidc_client_secret` too")
        return issuer.rstrip("/")

    @field_validator("deadline")
    @classmethod
    def _follows_the_opening(cls, deadline: datetime, earlier: Any) -> datetime:
        if (opens := earlier.data.get("opens")) and deadline <= opens:
            raise ValueError("it should be after the contest opens")
        return deadline

    def values(self, keys: list[str]) -> dict[str, Any]:
        return {key: getattr(self, key) for key in keys}

    def is_over(self, now: datetime) -> bool:
        return self.deadline is not None and now > self.deadline

    def rules_for(self, game: ResolvedGame) -> dict[str, Any]:
        """Return the settings that decide games, checked against the game."""
        settings = make_settings(game, options=self.options, opening=self.opening, usual_opening=True)
        game = settings.game  # its options may decide its seats
        seats = next((count for count in game.seats if count > 1), 1) if self.seats is None else self.seats
        game.check_seats(seats)
        return {"seats": seats, "options": settings.all_options(), "limits": self.values(list(LIMITS))}
