import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("ladder", "0003_limits"),
    ]

    operations = [
        migrations.CreateModel(
            name="Event",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.TextField()),
                ("name", models.TextField()),
                ("at", models.DateTimeField(null=True)),
                ("terms_json", models.JSONField()),
                ("is_rehearsal", models.BooleanField(default=False)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("scheduled", "Scheduled"),
                            ("waiting", "Waiting"),
                            ("playing", "Playing"),
                            ("stopped", "Stopped"),
                            ("hidden", "Hidden"),
                            ("showing", "Showing"),
                            ("revealed", "Revealed"),
                            ("replaced", "Replaced"),
                            ("discarded", "Discarded"),
                        ],
                        default="scheduled",
                        max_length=10,
                    ),
                ),
                ("seed", models.BigIntegerField()),
                ("problem", models.TextField(default="")),
                ("skips_untried", models.BooleanField(default=False)),
                ("ladder", models.JSONField(default=list)),
                ("entrants", models.JSONField(default=list)),
                ("baselines", models.JSONField(default=list)),
                ("standings", models.JSONField(default=list)),
                ("rounds", models.PositiveIntegerField(default=0)),
                ("revealed", models.PositiveIntegerField(default=0)),
                ("on_screen", models.TextField(default="")),
                ("listed", models.PositiveIntegerField(default=0)),
                (
                    "rules",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="ladder.rules",
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="followers",
                        to="events.event",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="KeptMap",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.TextField()),
                ("text", models.TextField()),
                (
                    "event",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="kept_maps",
                        to="events.event",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="event",
            constraint=models.UniqueConstraint(
                condition=models.Q(("is_rehearsal", False), models.Q(("state", "replaced"), _negated=True)),
                fields=("key",),
                name="one_current",
            ),
        ),
    ]
