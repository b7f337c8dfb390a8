from typing import Any

from django.db import migrations, models


def count_shared_wins(apps: Any, schema_editor: Any) -> None:
    """Server data 1 called every shared first place a draw. It is a win if some seat lost."""
    database = schema_editor.connection.alias
    players = apps.get_model("ladder", "Participation").objects.using(database)
    listings = apps.get_model("ladder", "Listing").objects.using(database)
    decided = players.filter(result="loss").values("match")
    listings.filter(result="draw", team=models.F("rival"), match__in=decided).update(result="win")
    players.filter(result="draw", match__in=decided).update(result="win")


class Migration(migrations.Migration):
    dependencies = (("ladder", "0001_initial"),)

    operations = (
        migrations.AddField("ratings", "by_team", models.TextField(default="{}")),
        migrations.RunPython(count_shared_wins),
    )
