"""Lets a team compare two of its versions, and judges their games as `judger compare` does."""

from datetime import timedelta
from functools import reduce

from django.db import transaction
from django.utils import timezone

from judger.runs.ranking import Encounter, ranking_for
from judger.runs.rules import head_to_head
from judger.runs.wording import answer, why_no_interval
from judger.server.accounts.models import Team
from judger.server.contest import Refused, config
from judger.server.ladder.models import Participation, Rules, VersionComparison
from judger.server.ladder.results import SetResults, read_sets
from judger.server.submissions.models import Submission
from judger.stats.comparison import Criteria

_MOST_GAMES = 1000  # each new set has all of them judged again


def most_games() -> int:
    return min(config().games_per_version, _MOST_GAMES)


def seats_for(rules: Rules) -> int | None:
    """Return the seats of a comparison's games, or None if the game cannot be played with so few."""
    return 1 if rules.seats == 1 else 2 if 2 in rules.game.seats else None


def comparisons_left(team: Team) -> int:
    """Count the comparisons that a team may still ask for today. One that was given up is given back."""
    lately = team.comparisons.filter(created__gt=timezone.now() - timedelta(days=1))
    return max(config().comparisons_per_day - lately.exclude(verdict="").count(), 0)


@transaction.atomic
def queue_comparison(team: Team, new: int, old: int) -> VersionComparison:
    """Queue a comparison of the team's versions with these numbers."""
    team, rules = team.locked(), Rules.current()
    working = team.submissions.filter(state=Submission.State.WORKS, number__in=[new, old])
    versions = dict(working.values_list("number", "pk"))
    if team.is_disqualified:
        raise Refused("Your team is disqualified, so it cannot compare versions.", 403)
    if not seats_for(rules):
        raise Refused("A comparison needs a game that two can play.")
    if len(versions) < 2:
        raise Refused("Choose two different versions that have passed their trials.")
    if team.comparisons.filter(ended=None).exists():
        raise Refused("A team has one comparison at a time. Wait for it, or stop it.", 429)
    if not comparisons_left(team):
        raise Refused(
            f"A team has {config().comparisons_per_day} comparisons in 24 hours. Try again later.", 429
        )
    return team.comparisons.create(
        rules=rules, new_id=versions[new], old_id=versions[old], most_games=most_games()
    )


def judge(pk: int) -> bool:
    """Write down what a comparison's games say so far, and end it if that is enough. Tell if it has ended."""
    if not (asked := (unended := VersionComparison.objects.filter(pk=pk, ended=None)).first()):
        return True
    ranking = ranking_for(asked.rules.game, seats_for(asked.rules) or 2)
    sets = [
        _encounter(asked, one) for one in read_sets(Participation.objects.filter(match__set__comparison=pk))
    ]
    if not (games := 2 * len(sets)):
        return False
    points = sum(1 + one.lead / 2 for one in sets)
    found = ranking.judge(Criteria(), reduce(ranking.with_set, sets, ranking.no_evidence), points, games)
    words = f"{answer(found, f'v{asked.new.number}', f'v{asked.old.number}')}. "
    words += f"{ranking.lead_title}: {ranking.lead(found.lead)}. "
    if found.interval:
        words += f"95% interval: {ranking.interval(*found.interval)}."
    else:
        words += f"No interval: {why_no_interval(found.pairs.distinct, games)}."
    has_ended = games + 2 > asked.most_games or found.criteria.stops_at(found.pairs)
    unended.update(
        games=games, verdict=found.verdict, answer=words, ended=timezone.now() if has_ended else None
    )
    return has_ended


def give_up(pk: int, why: str) -> None:
    words = f"{why} This comparison does not count against your quota."
    VersionComparison.objects.filter(pk=pk, ended=None).update(ended=timezone.now(), verdict="", answer=words)


def _encounter(asked: VersionComparison, one: SetResults) -> Encounter:
    places = list(zip(one.places[asked.new_id], one.places[asked.old_id], strict=True))
    lead = sum((head_to_head(new, old) == "win") - (head_to_head(old, new) == "win") for new, old in places)
    return Encounter(
        lead, all(map(any, places)), one.scores[asked.new_id], one.scores[asked.old_id], one.is_new
    )
