from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = (("events", "0002_from_finals"),)

    operations = (migrations.AddField("event", "members", models.JSONField(default=list)),)
