"""Who may see and change a study, and the log of what they did."""

from django.contrib.auth.models import AnonymousUser, User
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from studies.design.models import LogEntry, Role, Study

Visitor = User | AnonymousUser


def visible_studies(user: Visitor) -> QuerySet[Study]:
    if not user.is_authenticated:
        return Study.objects.none()
    return Study.objects.all() if user.is_staff else Study.objects.filter(memberships__user=user)


def role_in(study: Study, user: Visitor) -> Role:
    """The role of someone who can see the study. Admins act as owners."""
    return Role.OWNER if user.is_staff else Role(study.memberships.get(user_id=user.pk or 0).role)


def study_for(user: Visitor, slug: str, role: Role = Role.VIEWER) -> Study:
    """A 404 for outsiders, and a 403 for members whose role is too low."""
    study = get_object_or_404(visible_studies(user), slug=slug)
    if role > Role.VIEWER and role_in(study, user) < role:
        raise PermissionDenied(f"This needs the role of {role.label.lower()} in the study.")
    return study


def log(*, study: Study, actor: Visitor | None, action: str, detail: str = "") -> None:
    LogEntry.objects.create(study=study, actor_id=actor.pk if actor else None, action=action, detail=detail)
