"""One-time links and API tokens. Only a digest of each secret is stored."""

import hashlib

from django.conf import settings
from django.db import models


def digest_of(secret: str) -> str:
    """Secrets are long and random, so a fast hash is as safe as a slow one."""
    return hashlib.sha256(secret.encode()).hexdigest()


class Purpose(models.TextChoices):
    FIRST_ADMIN = "first"
    INVITATION = "invitation"
    RESET = "reset"
    SIGN_IN = "sign-in"


class Link(models.Model):
    """Using a link deletes it."""

    digest = models.CharField(max_length=64, unique=True)
    purpose = models.CharField(max_length=10, choices=Purpose)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")
    made_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")
    note = models.CharField(max_length=150, blank=True, help_text="Whom an invitation is for.")
    admin = models.BooleanField(default=False, help_text="Whether the new account is an admin's.")
    expires_at = models.DateTimeField()


class Token(models.Model):
    digest = models.CharField(max_length=64, unique=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    created_at = models.DateTimeField(auto_now_add=True)
    used_on = models.DateField(null=True, blank=True)

    class Meta:
        ordering = ["-id"]
