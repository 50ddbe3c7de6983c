"""Finding accounts and changing what they may do."""

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q

from studies.accounts.models import Link
from studies.errors import InputError


def find_user(name: str) -> User | None:
    """Names are matched in any case. Python compares them, because SQLite knows the cases of ASCII only."""
    wanted = User.normalize_username(name.strip()).casefold()
    for pk, username in User.objects.values_list("pk", "username"):
        if username.casefold() == wanted:
            return User.objects.get(pk=pk)
    return None


@transaction.atomic
def set_standing(*, user: User, actor: User, active: bool, admin: bool) -> None:
    """Links that were made for or by the account go, and with deactivation so do its API tokens."""
    if user == actor:
        raise InputError("Ask another admin to change your own account, so that the site always has one.")
    user.is_active, user.is_staff = active, admin
    user.save(update_fields=["is_active", "is_staff"])
    Link.objects.filter(Q(user=user) | Q(made_by=user)).delete()
    if not active:
        user.tokens.all().delete()
