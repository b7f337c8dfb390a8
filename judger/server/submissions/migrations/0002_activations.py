import re
from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def write_history(apps: Any, schema_editor: Any) -> None:
    """Server data 1 knows when each upload arrived, and when each team last chose. Other choices are lost."""
    database = schema_editor.connection.alias
    versions = apps.get_model("submissions", "Submission").objects.using(database)
    activations = apps.get_model("submissions", "Activation").objects.using(database)
    for version in versions.filter(state__in=["works", "same"]).order_by("received", "pk").defer("output"):
        chosen = version
        if version.state == "same":
            chosen = versions.get(team=version.team_id, number=re.findall(r"\d+", version.problem)[0])
            name = f"v{chosen.number}"
            words = f"It is the same as {name}, so it counts as choosing {name}, which keeps its rating."
            versions.filter(pk=version.pk).update(same_as=chosen, problem=words)
        activations.create(version=chosen, at=version.received)
    for version in versions.filter(is_active=True).select_related("team"):
        latest = activations.filter(version__team=version.team).last()
        if latest.version_id != version.pk:
            activations.create(version=version, at=max(version.team.chose_at or latest.at, latest.at))


class Migration(migrations.Migration):
    dependencies = (("accounts", "0001_initial"), ("submissions", "0001_initial"))

    operations = (
        migrations.AddField("submission", "fingerprint", models.CharField(default="", max_length=64)),
        migrations.AddField(
            "submission",
            "same_as",
            models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="repeats",
                to="submissions.submission",
            ),
        ),
        migrations.AlterField("submission", "hash", models.CharField(db_index=True, max_length=64)),
        migrations.CreateModel(
            name="Activation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField()),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="activations",
                        to="submissions.submission",
                    ),
                ),
            ],
            options={"ordering": ("at", "pk")},
        ),
        migrations.RunPython(write_history),
    )
