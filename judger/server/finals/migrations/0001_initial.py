import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("ladder", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Finals",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("plan", models.JSONField()),
                ("entrants", models.JSONField()),
                ("baselines", models.JSONField()),
                ("seed", models.BigIntegerField()),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("playing", "Playing"),
                            ("stopped", "Stopped"),
                            ("done", "Done"),
                            ("published", "Published"),
                        ],
                        default="playing",
                        max_length=10,
                    ),
                ),
                ("problem", models.TextField()),
                ("standings", models.JSONField(default=list)),
                (
                    "rules",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="ladder.rules"
                    ),
                ),
            ],
        ),
    ]
