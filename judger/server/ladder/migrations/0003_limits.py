from typing import Any

from django.db import migrations, models


def gather_limits(apps: Any, schema_editor: Any) -> None:
    """Server data 1 has a column for each limit."""
    table = apps.get_model("ladder", "Rules").objects.using(schema_editor.connection.alias)
    for rules in table.all():
        table.filter(pk=rules.pk).update(limits={"time_scale": rules.time_scale, "memory": rules.memory})


class Migration(migrations.Migration):
    dependencies = (("ladder", "0002_shared_wins"),)

    operations = (
        migrations.AddField("rules", "limits", models.JSONField(default=dict), preserve_default=False),
        migrations.RunPython(gather_limits),
        migrations.RemoveField("rules", "time_scale"),
        migrations.RemoveField("rules", "memory"),
    )
