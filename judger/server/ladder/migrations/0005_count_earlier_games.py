"""Gives earlier games their version and kind in the lists, and counts their results and failures."""

from typing import Any

from django.db import migrations
from django.db.models import Count, F, OuterRef, Q, Subquery, Sum


def count_earlier_games(apps: Any, editor: Any) -> None:
    listings, players, results, failures = (
        apps.get_model("ladder", name).objects.using(editor.connection.alias)
        for name in ("Listing", "Participation", "MapResults", "FailureCount")
    )
    own = players.filter(match=OuterRef("match"), version__team=OuterRef("team"))
    listings.update(version=Subquery(own.values("version")[:1]))
    listings.filter(match__set__challenger__isnull=False).update(kind="challenge")

    rated = players.filter(match__set__challenger=None, match__set__state__in=["done", "again"]).order_by()
    key = {"rules_id": F("match__set__rules")}
    counts = {
        name: Count("pk", filter=Q(result=result))
        for name, result in {"wins": "win", "draws": "draw", "losses": "loss"}.items()
    }
    rows = rated.values("version_id", **key).annotate(games=Count("pk"), total=Sum("score"), **counts)
    results.bulk_create(results.model(score=row.pop("total"), **row) for row in rows)
    rows = rated.exclude(verdict="OK").values("version_id", "verdict", **key).annotate(times=Count("pk"))
    failures.bulk_create(failures.model(**row) for row in rows)


class Migration(migrations.Migration):
    dependencies = [("ladder", "0004_kinds_maps_and_failures")]
    operations = [migrations.RunPython(count_earlier_games)]
