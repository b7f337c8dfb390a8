import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import judger.match.spec


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0003_divisions"),
        ("ladder", "0003_limits"),
        ("submissions", "0002_activations"),
    ]

    operations = [
        migrations.CreateModel(
            name="FailureCount",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("verdict", models.TextField()),
                ("kind", models.CharField(max_length=32)),
                ("times", models.IntegerField(default=0)),
                ("detail", models.TextField(default="")),
            ],
        ),
        migrations.CreateModel(
            name="MapResults",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("games", models.IntegerField()),
                ("wins", models.IntegerField()),
                ("draws", models.IntegerField()),
                ("losses", models.IntegerField()),
                ("map", models.TextField()),
                ("score", models.FloatField()),
            ],
        ),
        migrations.CreateModel(
            name="StoredMap",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.TextField()),
                ("text", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="VersionComparison",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                ("ended", models.DateTimeField(db_index=True, null=True)),
                ("games", models.IntegerField(default=0)),
                ("most_games", models.IntegerField()),
                ("verdict", models.TextField(default="can't tell yet")),
                ("answer", models.TextField(default="")),
            ],
        ),
        migrations.AddField(
            model_name="gameset",
            name="event",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="gameset",
            name="map",
            field=models.TextField(default=""),
        ),
        migrations.AddField(
            model_name="gameset",
            name="number_in_event",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="gameset",
            name="seed_number",
            field=models.IntegerField(null=True),
        ),
        migrations.AddField(
            model_name="gameset",
            name="title",
            field=models.TextField(default=""),
        ),
        migrations.AddField(
            model_name="listing",
            name="kind",
            field=models.CharField(
                choices=[
                    ("rated", "Rated games"),
                    ("challenge", "Challenges"),
                    ("comparison", "Between its own versions"),
                    ("event", "Events"),
                ],
                default="rated",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="listing",
            name="version",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="submissions.submission",
            ),
        ),
        migrations.AddField(
            model_name="match",
            name="event_log",
            field=models.TextField(default=""),
        ),
        migrations.AddField(
            model_name="match",
            name="is_secret",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="participation",
            name="failure_kind",
            field=models.CharField(default="", max_length=32),
        ),
        migrations.AddField(
            model_name="rules",
            name="seed",
            field=models.BigIntegerField(default=judger.match.spec.random_seed),
        ),
        migrations.AlterField(
            model_name="listing",
            name="match",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="+", to="ladder.match"
            ),
        ),
        migrations.AlterField(
            model_name="listing",
            name="rival",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="accounts.team",
            ),
        ),
        migrations.AddIndex(
            model_name="listing",
            index=models.Index(
                fields=["team", "rival", "kind", "match"], name="ladder_list_team_id_a39ede_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="listing",
            index=models.Index(fields=["version", "rival", "match"], name="ladder_list_version_598e4e_idx"),
        ),
        migrations.AddIndex(
            model_name="match",
            index=models.Index(fields=["is_secret", "id"], name="by_secrecy"),
        ),
        migrations.AddField(
            model_name="failurecount",
            name="match",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="ladder.match"
            ),
        ),
        migrations.AddField(
            model_name="failurecount",
            name="rules",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="ladder.rules",
            ),
        ),
        migrations.AddField(
            model_name="failurecount",
            name="version",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="submissions.submission",
            ),
        ),
        migrations.AddField(
            model_name="mapresults",
            name="rules",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="ladder.rules",
            ),
        ),
        migrations.AddField(
            model_name="mapresults",
            name="version",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="submissions.submission",
            ),
        ),
        migrations.AddField(
            model_name="storedmap",
            name="rules",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="stored_maps", to="ladder.rules"
            ),
        ),
        migrations.AddField(
            model_name="versioncomparison",
            name="new",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="submissions.submission",
            ),
        ),
        migrations.AddField(
            model_name="versioncomparison",
            name="old",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="submissions.submission",
            ),
        ),
        migrations.AddField(
            model_name="versioncomparison",
            name="rules",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="ladder.rules",
            ),
        ),
        migrations.AddField(
            model_name="versioncomparison",
            name="team",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="comparisons",
                to="accounts.team",
            ),
        ),
        migrations.AddField(
            model_name="gameset",
            name="comparison",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="sets",
                to="ladder.versioncomparison",
            ),
        ),
        migrations.AddConstraint(
            model_name="gameset",
            constraint=models.UniqueConstraint(fields=("event", "number_in_event"), name="listed_once"),
        ),
        migrations.AddConstraint(
            model_name="failurecount",
            constraint=models.UniqueConstraint(
                fields=("rules", "version", "verdict", "kind"), name="one_of_a_kind"
            ),
        ),
        migrations.AddConstraint(
            model_name="mapresults",
            constraint=models.UniqueConstraint(fields=("rules", "version", "map"), name="one_for_a_map"),
        ),
        migrations.AddIndex(
            model_name="versioncomparison",
            index=models.Index(fields=["team", "created"], name="ladder_vers_team_id_d9049b_idx"),
        ),
    ]
