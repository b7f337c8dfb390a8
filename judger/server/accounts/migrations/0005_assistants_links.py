from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0004_assistants_and_identities"),
    ]

    operations = [
        migrations.AddField(
            model_name="user",
            name="had_assistants_link",
            field=models.BooleanField(db_default=False, default=False, editable=False),
        ),
    ]
