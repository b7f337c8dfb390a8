"""Makes an event of each finals. It keeps its id, and so its run folder."""

from typing import Any

from django.core.management.color import no_style
from django.db import migrations, models

_TABLE = "finals_finals"
_STATES = {"playing": "playing", "stopped": "stopped", "done": "hidden", "published": "revealed"}


def take_over(apps: Any, editor: Any) -> None:
    connection = editor.connection
    if _TABLE not in connection.introspection.table_names():
        return
    with connection.cursor() as cursor:
        columns = [column.name for column in connection.introspection.get_table_description(cursor, _TABLE)]
    event, alias = apps.get_model("events", "Event"), connection.alias
    versions = apps.get_model("submissions", "Submission").objects.using(alias)
    rows = list(apps.get_model("events", "Finals").objects.using(alias).order_by("pk").values(*columns))
    for row in rows:
        entered = [pk for _, pk in row["entrants"]]
        teams = dict(versions.filter(pk__in=entered).values_list("pk", "team"))
        has_house = versions.filter(pk__in=entered, team__is_house=True).exists()
        house = "baselines" if row["baselines"] else "entrants" if has_house else "out"
        event.objects.using(alias).create(
            key=f"finals-{row['id']}",
            name="Finals" if len(rows) == 1 else f"Finals {row['id']}",
            at=row.get("moment") or row["created"],  # server data 1 took the versions of when they began
            terms_json=row["plan"] | {"house": house},
            state=_STATES[row["state"]],
            ladder=[(teams[pk], pk) for pk in entered],
            **{name: row[name] for name in ("id", "rules_id", "seed", "problem", "entrants", "baselines")},
            standings=[
                one | {"figure": "" if one["rating"] is None else f"{round(one['rating']):+}"}
                for one in row["standings"]
            ],
        )
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), [event]):
            cursor.execute(statement)
    connection.check_constraints()  # PostgreSQL drops no table while checks are put off
    editor.execute(f"DROP TABLE {_TABLE}")
    editor.execute("DELETE FROM django_migrations WHERE app = 'finals'")


class Migration(migrations.Migration):
    dependencies = (("events", "0001_initial"), ("submissions", "0002_activations"))

    operations = (
        migrations.CreateModel(
            "Finals",
            [
                ("id", models.BigAutoField(primary_key=True)),
                *((name, models.BigIntegerField()) for name in ("rules_id", "seed")),
                *((name, models.DateTimeField(null=True)) for name in ("moment", "created")),
                *((name, models.TextField()) for name in ("state", "problem")),
                *((name, models.JSONField()) for name in ("plan", "entrants", "baselines", "standings")),
            ],
            options={"db_table": _TABLE, "managed": False},
        ),
        migrations.RunPython(take_over),
        migrations.DeleteModel("Finals"),
    )
