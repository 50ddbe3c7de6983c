"""API tokens. A token acts as its owner until it is revoked."""

import secrets

from django.contrib.auth.models import User
from django.utils import timezone

from studies.accounts.models import Token, digest_of


def create_token(*, user: User, name: str) -> str:
    """Returns the secret, which cannot be read again."""
    secret = f"rl_{secrets.token_urlsafe(32)}"
    Token.objects.create(user=user, name=name, digest=digest_of(secret))
    return secret


def use_token(*, secret: str) -> Token | None:
    token = (
        Token.objects.filter(digest=digest_of(secret), user__is_active=True).select_related("user").first()
    )
    if token and token.used_on != (today := timezone.localdate()):
        Token.objects.filter(pk=token.pk).update(used_on=today)
    return token
