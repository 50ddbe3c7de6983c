import django.db.models.deletion
from django.db import migrations, models

import studies.rating.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("design", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Participants",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("joined", models.JSONField(default=list)),
                ("finished", models.JSONField(default=list)),
                (
                    "study",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="participants",
                        to="design.study",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Rater",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=30)),
                (
                    "code",
                    models.CharField(default=studies.rating.models.new_code, max_length=16, unique=True),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("started", "Started"),
                            ("finished", "Finished"),
                            ("failed_training", "Failed Training"),
                            ("withdrawn", "Withdrawn"),
                        ],
                        default="waiting",
                        max_length=20,
                    ),
                ),
                (
                    "replaced",
                    models.BooleanField(default=False, help_text="The seat has gone to another rater."),
                ),
                (
                    "exclusion",
                    models.TextField(blank=True, help_text="Why the answers are left out of the results."),
                ),
                ("intake_answer", models.CharField(blank=True, max_length=200)),
                ("last_seen_at", models.DateTimeField(blank=True, null=True)),
                (
                    "at_block",
                    models.IntegerField(
                        blank=True, help_text="Number of the furthest block entered.", null=True
                    ),
                ),
                (
                    "at_position",
                    models.PositiveIntegerField(default=0, help_text="How far the answers in it reach."),
                ),
                ("started_ms", models.BigIntegerField(blank=True, null=True)),
                (
                    "resumes_ms",
                    models.BigIntegerField(blank=True, help_text="When a delayed block opens.", null=True),
                ),
                (
                    "stopped_ms",
                    models.BigIntegerField(
                        blank=True,
                        help_text="When the rater was first told to stop. Earlier visits still count.",
                        null=True,
                    ),
                ),
                (
                    "participant_key",
                    models.CharField(
                        blank=True,
                        help_text="A keyed hash to resume by. Erased on finishing and withdrawal.",
                        max_length=64,
                    ),
                ),
                (
                    "seat",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="raters", to="design.seat"
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="raters", to="design.study"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SurveyResponse",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "difficulty",
                    models.JSONField(
                        help_text="Concept index, as text, to 1 (very easy) … 5 (very difficult)."
                    ),
                ),
                (
                    "answers",
                    models.JSONField(
                        help_text="One number, text or null for each of the study's own questions."
                    ),
                ),
                (
                    "rater",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="survey", to="rating.rater"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Visit",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("uuid", models.UUIDField(help_text="Made by the client, so that a resend changes nothing.")),
                ("position", models.PositiveIntegerField()),
                (
                    "ticked",
                    models.JSONField(help_text="Sorted indices of the concepts that were ticked on leaving."),
                ),
                (
                    "answers",
                    models.BooleanField(help_text="False for a look that was broken off before any answer."),
                ),
                (
                    "skipped",
                    models.BooleanField(
                        default=False, help_text="The image did not load, so nothing was seen."
                    ),
                ),
                ("time_ms", models.PositiveIntegerField()),
                ("made_at", models.BigIntegerField(help_text="Orders a rater's visits. Never exported.")),
                (
                    "block",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="visits", to="design.block"
                    ),
                ),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="visits", to="design.item"
                    ),
                ),
                (
                    "rater",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="visits",
                        to="rating.rater",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="rater",
            constraint=models.UniqueConstraint(
                condition=models.Q(("replaced", False)), fields=("seat",), name="one_rater_per_seat"
            ),
        ),
        migrations.AddConstraint(
            model_name="rater",
            constraint=models.UniqueConstraint(fields=("study", "name"), name="rater_names_differ"),
        ),
        migrations.AddIndex(
            model_name="visit",
            index=models.Index(fields=["rater", "block", "position"], name="visits_in_order"),
        ),
        migrations.AddConstraint(
            model_name="visit",
            constraint=models.UniqueConstraint(fields=("rater", "uuid"), name="visits_arrive_once"),
        ),
    ]
