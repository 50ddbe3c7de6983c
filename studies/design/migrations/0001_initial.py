import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Study",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("slug", models.SlugField(max_length=60, unique=True)),
                ("key", models.UUIDField(default=uuid.uuid4, unique=True)),
                ("settings", models.JSONField(help_text="A `Spec`, without its slug and file paths.")),
                (
                    "stage",
                    models.CharField(
                        choices=[
                            ("draft", "Draft"),
                            ("running", "Running"),
                            ("paused", "Paused"),
                            ("closed", "Closed"),
                            ("archived", "Archived"),
                        ],
                        default="draft",
                        max_length=10,
                    ),
                ),
                ("simulated", models.BooleanField(default=False)),
                (
                    "tei",
                    models.CharField(
                        blank=True, help_text="The TEI source's name in the media store.", max_length=200
                    ),
                ),
                (
                    "items_revision",
                    models.PositiveIntegerField(default=0, help_text="Rises when the items change."),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "resumed_at",
                    models.DateTimeField(blank=True, help_text="No rater was idle before it.", null=True),
                ),
                ("launched_at", models.DateTimeField(blank=True, null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Seat",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("group", models.PositiveIntegerField()),
                (
                    "round",
                    models.PositiveSmallIntegerField(
                        default=0, help_text="0 is the design; later ones follow up."
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="seats", to="design.study"
                    ),
                ),
            ],
            options={
                "ordering": ["number"],
            },
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "role",
                    models.PositiveSmallIntegerField(choices=[(1, "Viewer"), (2, "Editor"), (3, "Owner")]),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to="design.study",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="LogEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("action", models.CharField(max_length=200)),
                ("detail", models.TextField(blank=True)),
                ("at", models.DateTimeField(auto_now_add=True)),
                (
                    "actor",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="log", to="design.study"
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Item",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=500)),
                (
                    "unit",
                    models.CharField(
                        blank=True, help_text="Blank keeps the item out of the plan.", max_length=500
                    ),
                ),
                (
                    "image_name",
                    models.CharField(blank=True, help_text="The user's name for the image.", max_length=500),
                ),
                (
                    "image",
                    models.CharField(
                        blank=True, help_text="The display copy in the media store.", max_length=200
                    ),
                ),
                ("original", models.CharField(blank=True, max_length=200)),
                ("digest", models.CharField(blank=True, help_text="SHA-256 of the original.", max_length=64)),
                ("width", models.PositiveIntegerField(default=0)),
                ("height", models.PositiveIntegerField(default=0)),
                ("text", models.TextField(blank=True)),
                (
                    "size",
                    models.CharField(
                        blank=True, help_text="paragraph or sentence; blank without text.", max_length=10
                    ),
                ),
                ("before", models.TextField(blank=True, help_text="The paragraph up to this sentence.")),
                ("after", models.TextField(blank=True)),
                (
                    "gold",
                    models.JSONField(
                        blank=True, help_text="Names of the concepts that apply, if known.", null=True
                    ),
                ),
                ("metadata", models.JSONField(blank=True, default=dict)),
                (
                    "paragraph",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sentences",
                        to="design.item",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="items", to="design.study"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Block",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "number",
                    models.IntegerField(help_text="Training blocks count up to 0, and the others on from 1."),
                ),
                ("part", models.PositiveSmallIntegerField()),
                (
                    "kind",
                    models.CharField(
                        help_text="training, main, or repeat for the second pass.", max_length=10
                    ),
                ),
                ("subset", models.CharField(blank=True, max_length=20)),
                ("condition", models.CharField(blank=True, max_length=200)),
                ("shown", models.JSONField(help_text="Indices of the concepts on the page.")),
                ("concepts", models.JSONField(help_text="Indices of the active ones.")),
                (
                    "items",
                    models.JSONField(
                        help_text="Item ids in the order shown. A position is an index into it."
                    ),
                ),
                (
                    "length",
                    models.PositiveIntegerField(help_text="len(items), for queries that defer the list."),
                ),
                (
                    "checks",
                    models.JSONField(help_text="Positions of gold items, which never reach the results."),
                ),
                ("min_labels", models.PositiveSmallIntegerField()),
                ("max_labels", models.PositiveIntegerField(blank=True, null=True)),
                (
                    "training",
                    models.CharField(blank=True, help_text="practice, examples or feedback.", max_length=10),
                ),
                (
                    "wait_days",
                    models.FloatField(help_text="How long after the block before it this one opens."),
                ),
                (
                    "seat",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="blocks", to="design.seat"
                    ),
                ),
            ],
            options={
                "ordering": ["number"],
                "constraints": [
                    models.UniqueConstraint(fields=("seat", "number"), name="block_numbers_differ")
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="seat",
            constraint=models.UniqueConstraint(fields=("study", "number"), name="seat_numbers_differ"),
        ),
        migrations.AddConstraint(
            model_name="membership",
            constraint=models.UniqueConstraint(fields=("study", "user"), name="one_role_per_study"),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(fields=["study", "id"], name="items_in_order"),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(fields=["study", "digest"], name="items_by_digest"),
        ),
        migrations.AddConstraint(
            model_name="item",
            constraint=models.UniqueConstraint(fields=("study", "name"), name="item_names_differ"),
        ),
    ]
