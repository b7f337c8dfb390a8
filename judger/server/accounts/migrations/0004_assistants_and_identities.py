import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0003_divisions"),
    ]

    operations = [
        migrations.AddField(
            model_name="user",
            name="is_assistant",
            field=models.BooleanField(
                db_default=False,
                default=False,
                help_text="Sees source and helps students, but changes no rules, marks or roles.",
            ),
        ),
        migrations.AddField(
            model_name="user",
            name="read_until",
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.CreateModel(
            name="Identity",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("issuer", models.TextField()),
                ("subject", models.TextField()),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="identities",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("issuer", "subject"), name="one_account_for_an_identity"),
                    models.UniqueConstraint(fields=("issuer", "user"), name="one_identity_for_an_account"),
                ],
            },
        ),
    ]
