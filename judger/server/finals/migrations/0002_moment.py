from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = (("finals", "0001_initial"),)

    operations = (migrations.AddField("finals", "moment", models.DateTimeField(null=True)),)
