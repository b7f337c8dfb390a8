"""Stores people, their teams, divisions and tokens, and the counts of the rate limits."""

import hashlib
import secrets
import unicodedata
from datetime import datetime
from typing import Any, ClassVar

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.db import models
from django.utils import timezone

from judger.bots.snapshot import SAMPLE_PREFIX
from judger.server.contest import Refused
from judger.server.prepared import Prepared

BARRED = "An organiser has barred this account. Ask the organiser if you think that is a mistake."
_TRIALS_KEY = "TRIALS"  # no name has a key in capitals
_LONGEST_DIVISION = 40  # characters of its name
_USER_NAME = RegexValidator(r"^[\w.@+'-]+\Z", "A user name has only letters, digits and . @ + ' - _")


def name_key(name: str) -> str:
    """Return a key shared by names that differ only in capitals, spacing or the form of a letter."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def new_code() -> str:
    return secrets.token_hex(6)


class _Teams(models.Manager["Team"]):
    def competing(self) -> models.QuerySet["Team"]:
        """Return the teams that are ranked, and play rated games and events.

        A team with no members keeps its uploads and results, and competes again once it has one.
        """
        has_members = models.Exists(User.objects.filter(team=models.OuterRef("pk")))
        return self.filter(models.Q(is_house=True) | has_members, is_disqualified=False, is_for_trials=False)

    def listed(self) -> models.QuerySet["Team"]:
        """Return the teams that have a page, which are all but the one for the organisers' trials."""
        return self.filter(is_for_trials=False).order_by("key")

    def of_people(self) -> models.QuerySet["Team"]:
        """Return the teams that can have members."""
        return self.filter(is_house=False, is_for_trials=False)


class Team(models.Model):
    """A team owns bots. Someone who plays alone is a team of one, and a house bot is a team of none."""

    name = models.CharField(max_length=40)
    key = models.TextField(unique=True, editable=False)
    join_code = models.CharField(max_length=20, unique=True, default=new_code)
    is_house = models.BooleanField(default=False, editable=False)
    is_for_trials = models.BooleanField(default=False, editable=False)
    is_disqualified = models.BooleanField(default=False, editable=False)
    listed_as = models.TextField(default="", editable=False)  # a house bot's name in contest.toml
    roster_key = models.TextField(default="", editable=False)  # of the roster's group that it stands for

    objects: ClassVar[_Teams] = _Teams()

    def __str__(self) -> str:
        return self.name

    def save(self, **how: Any) -> None:
        self.key = _TRIALS_KEY if self.is_for_trials else name_key(self.name)
        super().save(**how)

    def clean(self) -> None:
        self.name = " ".join(self.name.split())
        if not self.name.isprintable() or not any(letter.isalnum() for letter in self.name):
            raise ValidationError("A team's name needs a letter or a digit, and nothing invisible.")
        is_reserved = name_key(self.name).startswith(SAMPLE_PREFIX) and not self.is_house
        if is_reserved or Team.objects.filter(key=name_key(self.name)).exclude(pk=self.pk).exists():
            raise ValidationError("That team name is taken. To join a team, ask it for its team code.")

    @staticmethod
    def for_trials() -> "Team":
        """Return the team that holds the bots which organisers only try. Nobody is ever in it."""
        made = {"name": "Organisers' trials", "is_for_trials": True}
        return Team.objects.get_or_create(key=_TRIALS_KEY, defaults=made)[0]

    @staticmethod
    def numbered(pk: int | None) -> "Team | None":
        """Return the listed team that has this id, if any."""
        return _LISTED.first(pk) if pk else None

    @property
    def competes(self) -> bool:
        return bool(_COMPETING.values(self.pk))

    def renew_code(self) -> None:
        Team.objects.filter(pk=self.pk).update(join_code=new_code())

    def locked(self) -> "Team":
        """Read the team afresh, and make others who change it wait until this transaction ends."""
        return Team.objects.select_for_update(no_key=True).get(pk=self.pk)


_LISTED = Prepared(lambda team: Team.objects.listed().filter(pk=team))
_COMPETING = Prepared(lambda team: Team.objects.competing().filter(pk=team).values_list("pk"))


class Division(models.Model):
    """A division is a named set of teams, such as first-years. A team can be in several."""

    name = models.CharField(max_length=_LONGEST_DIVISION)
    key = models.TextField(unique=True, editable=False)
    is_open = models.BooleanField("teams may join and leave by themselves", default=False)

    class Meta:
        ordering = ("key",)

    def __str__(self) -> str:
        return self.name

    def save(self, **how: Any) -> None:
        self.key = name_key(self.name)
        super().save(**how)

    def clean(self) -> None:
        self.name = " ".join(self.name.split())
        if not self.name.isprintable() or not any(map(str.isalnum, self.name)):
            raise ValidationError("A division's name needs a letter or a digit, and nothing invisible.")
        if len(self.name) > _LONGEST_DIVISION or "," in self.name:  # a roster puts commas between them
            raise ValidationError(
                f"A division's name has at most {_LONGEST_DIVISION} characters, and no comma."
            )
        if Division.objects.filter(key=name_key(self.name)).exclude(pk=self.pk).exists():
            raise ValidationError("There is a division of that name already.")

    @staticmethod
    def named(name: str) -> "Division | None":
        return None if "\0" in name else Division.objects.filter(key=name_key(name)).first()

    def teams(self, at: datetime | None = None) -> models.QuerySet[Team]:
        """Return the teams that are in it, or that were at a moment. Some of them may not compete."""
        stays = self.memberships.filter(left=None)
        if at:
            stays = self.memberships.exclude(joined__gt=at).exclude(left__lte=at)
        return Team.objects.filter(pk__in=stays.values("team"))


class Membership(models.Model):
    """One stay of a team in a division. Past ones are kept, so that a change alters no earlier event."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="memberships")
    division = models.ForeignKey(Division, models.CASCADE, related_name="memberships")
    joined = models.DateTimeField(null=True)  # NULL: from the start, as an organiser's correction says
    left = models.DateTimeField(null=True)

    class Meta:
        constraints = (
            models.UniqueConstraint(
                fields=["team", "division"], condition=models.Q(left=None), name="one_stay"
            ),
        )


class _Users(BaseUserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        return self.get(key=name_key(username or ""))


class User(AbstractBaseUser):
    username = models.CharField("user name", max_length=150, unique=True, validators=[_USER_NAME])
    key = models.TextField(unique=True, editable=False)
    team = models.ForeignKey(Team, models.SET_NULL, null=True, blank=True, related_name="members")
    is_organiser = models.BooleanField(default=False)
    is_assistant = models.BooleanField(
        default=False,
        db_default=False,
        help_text="Sees source and helps students, but changes no rules, marks or roles.",
    )
    is_active = models.BooleanField("may sign in", default=True)
    is_from_roster = models.BooleanField(default=False, editable=False)
    platform_id = models.TextField(default="", editable=False)  # in the learning platform's gradebook
    link_code = models.TextField(default="", editable=False)  # a password link works only while this stays
    had_assistants_link = models.BooleanField(default=False, db_default=False, editable=False)
    read_until = models.DateTimeField(null=True, editable=False)  # later announcements are unread

    objects: ClassVar[_Users] = _Users()
    USERNAME_FIELD = "username"

    def save(self, **how: Any) -> None:
        self.key = name_key(self.username)
        super().save(**how)

    def clean(self) -> None:
        super().clean()
        if User.objects.filter(key=name_key(self.username)).exclude(pk=self.pk).exists():
            raise ValidationError("That user name is taken.")

    @property
    def role(self) -> str:
        return "organiser" if self.is_organiser else "assistant" if self.is_assistant else ""

    @property
    def is_staff(self) -> bool:
        return self.is_organiser or self.is_assistant

    def end_other_ways_in(self) -> None:
        """End the tokens and the provider's sign-in, which whoever had the old password may have added."""
        self.tokens.all().delete()
        self.identities.all().delete()

    # Django's admin asks these two.

    def has_perm(self, permission: str, target: object = None) -> bool:
        return self.is_organiser

    def has_module_perms(self, app: str) -> bool:
        return self.is_organiser


class Identity(models.Model):
    """An identity is a person at an OpenID Connect provider, who may sign in as this user."""

    user = models.ForeignKey(User, models.CASCADE, related_name="identities")
    issuer = models.TextField()
    subject = models.TextField()

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["issuer", "subject"], name="one_account_for_an_identity"),
            models.UniqueConstraint(fields=["issuer", "user"], name="one_identity_for_an_account"),
        )


class Token(models.Model):
    """A token lets `judger submit` and the API act for a user. Only its hash is stored."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    digest = models.CharField(max_length=64, unique=True)
    ending = models.CharField(max_length=4)  # shown, so that its owner can tell it from others
    created = models.DateTimeField(default=timezone.now)

    @staticmethod
    def issue(user: User) -> str:
        secret = f"judger_{secrets.token_hex(20)}"
        Token.objects.create(user=user, digest=_digest(secret), ending=secret[-4:])
        return secret

    @staticmethod
    def owner(secret: str) -> User | None:
        user = User.objects.filter(tokens__digest=_digest(secret)).first()
        if user and not user.is_active:
            raise Refused(BARRED, 403)
        return user


class Attempts(models.Model):
    """The count of one rate limit, for one user or address."""

    key = models.CharField(max_length=64, unique=True)
    count = models.IntegerField(default=0)
    ends = models.DateTimeField(db_index=True)


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
