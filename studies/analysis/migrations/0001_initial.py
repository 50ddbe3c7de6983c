import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("design", "0001_initial"),
        ("jobs", "0001_initial"),
        ("rating", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Analysis",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("finished_at", models.DateTimeField(null=True)),
                (
                    "erased",
                    models.BooleanField(
                        default=False, help_text="It held the answers of a rater who withdrew."
                    ),
                ),
                (
                    "announce",
                    models.BooleanField(default=True, help_text="Whether its jobs send `analysis_stored`."),
                ),
                (
                    "learned",
                    models.BooleanField(
                        default=False, help_text="Learnability, a job of its own, has been added."
                    ),
                ),
                (
                    "marks",
                    models.JSONField(
                        default=dict, help_text="The state of the study when the snapshot was taken."
                    ),
                ),
                (
                    "voters",
                    models.JSONField(default=list, help_text="The names that the sheets' votes index."),
                ),
                ("document_json", models.TextField(blank=True)),
                ("learnability_json", models.TextField(blank=True)),
                (
                    "job",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="jobs.job",
                    ),
                ),
                (
                    "learning_job",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="jobs.job",
                    ),
                ),
                ("raters", models.ManyToManyField(related_name="analyses", to="rating.rater")),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="analyses",
                        to="design.study",
                    ),
                ),
            ],
            options={
                "ordering": ["-number"],
            },
        ),
        migrations.CreateModel(
            name="Decision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("concept", models.PositiveIntegerField()),
                ("value", models.BooleanField()),
                ("at", models.DateTimeField(auto_now=True)),
                (
                    "by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="decisions",
                        to="design.item",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="decisions",
                        to="design.study",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ImportedModel",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("in_labels", models.BooleanField(default=False)),
                ("items", models.PositiveIntegerField()),
                ("ratings", models.PositiveIntegerField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("item_ids", models.BinaryField(help_text="Little-endian 64-bit ids, rising.")),
                (
                    "labels",
                    models.BinaryField(help_text="A byte per concept and item: 1, 0, or -1 for not rated."),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="model_raters",
                        to="design.study",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="StoredSheet",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("concept", models.PositiveIntegerField()),
                ("rated", models.PositiveIntegerField()),
                ("disputed", models.PositiveIntegerField()),
                (
                    "counts_json",
                    models.TextField(help_text="Usable, positive and expected errors at each threshold."),
                ),
                ("rows", models.BinaryField()),
                ("votes", models.BinaryField()),
                (
                    "analysis",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sheets",
                        to="analysis.analysis",
                    ),
                ),
            ],
            options={
                "ordering": ["concept"],
            },
        ),
        migrations.CreateModel(
            name="StoredSnapshot",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("data", models.BinaryField()),
                (
                    "analysis",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="snapshot",
                        to="analysis.analysis",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Threshold",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("value", models.FloatField(default=0.9)),
                (
                    "study",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="threshold",
                        to="design.study",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="analysis",
            constraint=models.UniqueConstraint(fields=("study", "number"), name="analysis_numbers_differ"),
        ),
        migrations.AddConstraint(
            model_name="decision",
            constraint=models.UniqueConstraint(fields=("study", "concept", "item"), name="one_decision"),
        ),
        migrations.AddConstraint(
            model_name="importedmodel",
            constraint=models.UniqueConstraint(fields=("study", "name"), name="model_names_differ"),
        ),
        migrations.AddConstraint(
            model_name="storedsheet",
            constraint=models.UniqueConstraint(fields=("analysis", "concept"), name="one_sheet_per_concept"),
        ),
        migrations.AddConstraint(
            model_name="threshold",
            constraint=models.CheckConstraint(
                condition=models.Q(("value__gte", 0.5), ("value__lt", 1)), name="threshold_range"
            ),
        ),
    ]
