import secrets

from django.db import models
from django.db.models import Q

from studies.design.models import Block, Item, Seat, Study

# No 0, 1, I, L, O or U, so that a code can be typed from a card.
CODE_ALPHABET = "23456789ABCDEFGHJKMNPQRSTVWXYZ"
CODE_LENGTH = 16


def new_code() -> str:
    return "".join(secrets.choice(CODE_ALPHABET) for _ in range(CODE_LENGTH))


class State(models.TextChoices):
    WAITING = "waiting"
    STARTED = "started"
    FINISHED = "finished"
    FAILED_TRAINING = "failed_training"
    WITHDRAWN = "withdrawn"


class Rater(models.Model):
    """A pseudonym. Each seat has one current rater, who waits there until somebody opens the link."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="raters")
    seat = models.ForeignKey(Seat, models.CASCADE, related_name="raters")
    name = models.CharField(max_length=30)
    code = models.CharField(max_length=CODE_LENGTH, unique=True, default=new_code)
    state = models.CharField(max_length=20, choices=State, default=State.WAITING)
    replaced = models.BooleanField(default=False, help_text="The seat has gone to another rater.")
    exclusion = models.TextField(blank=True, help_text="Why the answers are left out of the results.")
    intake_answer = models.CharField(max_length=200, blank=True)
    last_seen_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["seat"], condition=Q(replaced=False), name="one_rater_per_seat"),
            models.UniqueConstraint(fields=["study", "name"], name="rater_names_differ"),
        ]


class Visit(models.Model):
    """One look at one item. Append-only.

    An answer is the last visit, by (made_at, id), that has `answers` set. Its time is the sum of all visits.
    """

    uuid = models.UUIDField(unique=True, help_text="Made by the client, so that a resend changes nothing.")
    rater = models.ForeignKey(Rater, models.CASCADE, related_name="visits", db_index=False)
    block = models.ForeignKey(Block, models.CASCADE, related_name="visits")
    position = models.PositiveIntegerField()
    item = models.ForeignKey(Item, models.CASCADE, related_name="visits")
    ticked = models.JSONField(help_text="Sorted indices of the concepts that were ticked on leaving.")
    answers = models.BooleanField(help_text="False for a look that was broken off before any answer.")
    time_ms = models.PositiveIntegerField()
    made_at = models.BigIntegerField(help_text="Orders a rater's visits. Never exported.")

    class Meta:
        indexes = [models.Index(fields=["rater", "block", "position"], name="visits_in_order")]


class SurveyResponse(models.Model):
    rater = models.OneToOneField(Rater, models.CASCADE, related_name="survey")
    difficulty = models.JSONField(help_text="Concept index, as text, to 1 (very easy) … 5 (very difficult).")
    answers = models.JSONField(help_text="One number, text or null for each of the study's own questions.")
