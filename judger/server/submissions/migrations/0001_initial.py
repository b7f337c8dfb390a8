import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Submission",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("received", models.DateTimeField()),
                ("upload", models.TextField()),
                ("sha256", models.CharField(max_length=64)),
                ("note", models.CharField(max_length=200)),
                ("params", models.TextField()),
                ("hash", models.CharField(max_length=64)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("works", "Works"),
                            ("failed", "Failed"),
                            ("held", "Held"),
                            ("same", "Same"),
                        ],
                        db_index=True,
                        default="waiting",
                        max_length=10,
                    ),
                ),
                ("problem", models.TextField()),
                ("output", models.TextField()),
                ("is_delayed", models.BooleanField(default=False)),
                ("is_active", models.BooleanField(default=False)),
                (
                    "sender",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="submissions",
                        to="accounts.team",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("team", "number"), name="one_of_each_number"),
                    models.UniqueConstraint(
                        condition=models.Q(("is_active", True)), fields=("team",), name="one_active"
                    ),
                ],
            },
        ),
    ]
