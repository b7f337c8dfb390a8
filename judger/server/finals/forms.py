"""Declares the form that starts finals."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils import timezone

from judger.errors import CallerError
from judger.match.spec import random_seed
from judger.runs.plan import (
    GAUNTLET,
    KNOCKOUT,
    ROUND_ROBIN,
    SWISS,
    USUAL_GAMES,
    USUAL_ROUNDS,
    tournament_plan,
)
from judger.server.contest import config
from judger.server.finals.models import Finals
from judger.server.ladder.models import Rules
from judger.server.ladder.standings import Leaderboard
from judger.server.submissions.models import active_versions, undecided_at, versions_at

_MOST_FOR_A_ROUND_ROBIN = 40  # teams, by default; 500 would play millions of games
FORMATS = {
    ROUND_ROBIN: "Round robin",
    SWISS: "Swiss",
    KNOCKOUT: "Knockout, seeded by the ladder",
    GAUNTLET: "The ladder's leader against the rest",
}
HOUSE = {
    "out": "They stay out",
    "entrants": "They take part",
    "baselines": "Every team also plays each of them",
}


class FinalsForm(forms.Form):
    format = forms.ChoiceField(choices=FORMATS.items())
    games = forms.IntegerField(
        required=False,
        min_value=1,
        max_value=10_000,
        help_text=f"For each pairing. By default {USUAL_GAMES}, or in a Swiss round one in each seat.",
    )
    rounds = forms.IntegerField(
        required=False, min_value=1, max_value=1000, help_text=f"Only for Swiss. By default {USUAL_ROUNDS}."
    )
    house = forms.ChoiceField(label="House bots", choices=HOUSE.items())
    hurry = forms.BooleanField(label="Go on without uploads that have not been tried", required=False)

    def __init__(self, data: Any) -> None:
        is_crowded = active_versions().count() > _MOST_FOR_A_ROUND_ROBIN
        super().__init__(data, initial={"format": SWISS if is_crowded else ROUND_ROBIN})
        self._moment = config().deadline or timezone.now()
        untried = undecided_at(self._moment)
        self._waiting = ", ".join(map(str, untried.select_related("team").order_by("pk")[:20]))
        if not self._waiting:
            del self.fields["hurry"]

    def clean(self) -> None:
        if not config().is_over(timezone.now()):
            raise ValidationError("Finals come after the deadline. Set one in the settings, and let it pass.")
        if self._waiting and not self.cleaned_data.get("hurry"):
            raise ValidationError(
                f"Uploads from before the deadline are still being tried, or are held: {self._waiting}."
            )
        if Finals.objects.filter(state=Finals.State.PLAYING).exists():
            raise ValidationError("Finals are being played already.")

    def start(self) -> Finals:
        rules, given = Rules.current(), self.cleaned_data
        plan = {key: given[key] for key in ("format", "games", "rounds")}
        try:
            tournament_plan(rules.game, seats=rules.seats, **plan)
        except CallerError as error:
            raise ValidationError(str(error)) from None
        board = Leaderboard(rules)
        chosen = versions_at(self._moment).select_related("team").defer("output").order_by("team")
        ranked = [
            (one.team.is_house, (one.team.name, one.pk))
            for one in sorted(chosen, key=lambda one: -board.strength(one.pk, one.team_id))
        ]
        entrants = [bot for is_house, bot in ranked if not is_house or given["house"] == "entrants"]
        baselines = [bot for is_house, bot in ranked if is_house and given["house"] == "baselines"]
        if len(entrants) < rules.seats:
            raise ValidationError(
                f"Finals need at least {rules.seats} teams that had a version at the deadline."
            )
        return Finals.objects.create(
            rules=rules,
            moment=self._moment,
            plan=plan,
            entrants=entrants,
            baselines=baselines,
            seed=random_seed(),
        )
