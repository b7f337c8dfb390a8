"""The commonest pages ask the database little, and what is worked out once is never out of date."""

from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.db import connection
from django.template import Context, Template
from django.test import Client
from django.test.utils import CaptureQueriesContext, override_script_prefix
from django.utils import timezone

from judger.server.prepared import Prepared
from judger.server.submissions.models import Submission
from tests.server.support import organiser, person


def count_queries(browser, address):
    browser.get(address)  # which reads the ratings, once for each fit
    with CaptureQueriesContext(connection) as queries:
        assert browser.get(address).status_code == 200
        return len(queries)


def test_the_commonest_pages_make_few_queries(played):
    ann = person("ann-login")
    team = f"/teams/{ann.team.pk}/"
    most = {
        Client(): {"/": 5, "/standings": 3, "/api/leaderboard": 3, team: 12, "/games/": 6},
        ann: {"/": 7, team: 21, "/submissions/": 7, "/rules/": 5},
        organiser(): {"/organiser/": 8, "/organiser/people/": 6},
    }
    for browser, pages in most.items():
        assert {address: count_queries(browser, address) for address in pages} == pages


def test_a_prepared_query_finds_what_django_does_each_time(played):
    def sent_by(team, moment):
        return Submission.objects.filter(received__lte=moment, team=team).order_by("pk")

    prepared = Prepared(sent_by)
    for version in Submission.objects.all():
        for moment in (version.received, version.received - timedelta(microseconds=1)):
            assert prepared.all(version.team_id, moment) == list(sent_by(version.team_id, moment))
        Submission.objects.filter(pk=version.pk).update(note="changed")
        found = prepared.all(version.team_id, version.received)[-1]
        assert (found.note, found.received) == ("changed", version.received)


@pytest.mark.parametrize("ending", ["expired", "removed"])
def test_a_session_that_has_ended_lets_nobody_in(contest, ending):
    ann = person("ann", "Ants")
    assert ann.get("/submissions/").status_code == 200
    Session.objects.update(
        expire_date=timezone.now()
    ) if ending == "expired" else Session.objects.all().delete()
    assert ann.get("/submissions/").status_code == 302


def test_a_remembered_address_follows_the_path_of_the_site():
    link = Template("{% url 'team' 7 %}")
    assert link.render(Context()) == "/teams/7/"
    with override_script_prefix("/ai-2027/"):
        assert link.render(Context()) == "/ai-2027/teams/7/"
