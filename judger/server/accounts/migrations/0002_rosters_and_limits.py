from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0001_initial"),
        ("submissions", "0002_activations"),  # which reads chose_at
    ]

    operations = [
        migrations.RemoveField(model_name="team", name="chose_at"),
        migrations.CreateModel(
            name="Attempts",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=64, unique=True)),
                ("count", models.IntegerField(default=0)),
                ("ends", models.DateTimeField(db_index=True)),
            ],
        ),
        migrations.AddField(
            model_name="team",
            name="is_for_trials",
            field=models.BooleanField(default=False, editable=False),
        ),
        migrations.AddField(
            model_name="team",
            name="listed_as",
            field=models.TextField(default="", editable=False),
        ),
        migrations.AddField(
            model_name="team",
            name="roster_key",
            field=models.TextField(default="", editable=False),
        ),
        migrations.AddField(
            model_name="user",
            name="is_from_roster",
            field=models.BooleanField(default=False, editable=False),
        ),
        migrations.AddField(
            model_name="user",
            name="link_code",
            field=models.TextField(default="", editable=False),
        ),
        migrations.AddField(
            model_name="user",
            name="platform_id",
            field=models.TextField(default="", editable=False),
        ),
    ]
