"""Freezes a draft into seats and puts a waiting rater in each."""

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from studies import limits
from studies.design.access import Visitor, log
from studies.design.models import Seat, Stage, Study
from studies.design.plans.balance import Balance, check_balance
from studies.design.plans.types import Plan
from studies.design.seats import check_ready, plan_of, store_seats
from studies.errors import InputError
from studies.rating.models import Rater
from studies.rating.roster import new_rater


def launch_study(*, study: Study, actor: Visitor | None = None) -> Balance:
    """Returns the balance, counted from the very plan that was stored."""
    if not study.is_draft:
        raise InputError("The study has already been launched. Copy it to run it again.")
    check_ready(study)
    plan = plan_of(study)
    balance = check_balance(plan, study.spec)
    with transaction.atomic():
        # Planning can take a while, so it is done before the lock, on a draft that must not have moved.
        current = Study.objects.select_for_update().get(pk=study.pk)
        if (current.stage, current.items_revision, current.spec) != (
            Stage.DRAFT,
            study.items_revision,
            study.spec,
        ):
            raise InputError("The study changed while it was being launched. Look at it and launch again.")
        study.stage, study.launched_at = Stage.RUNNING, timezone.now()
        study.save(update_fields=["stage", "launched_at"])
        _seat_raters(study, store_seats(study=study, plan=plan))
        log(
            study=study,
            actor=actor,
            action=f"launched the study with {len(plan):,} seats",
            detail=str(balance),
        )
    return balance


def add_round(*, study: Study, plan: Plan, actor: Visitor | None = None) -> list[Seat]:
    """Add a follow-up round. Its seats are numbered on from the last, and a closed study opens again."""
    with transaction.atomic():
        if Study.objects.select_for_update().get(pk=study.pk).stage in (Stage.DRAFT, Stage.ARCHIVED):
            raise InputError("Only a study that is launched, and not archived, can have a further round.")
        last = study.seats.aggregate(seat=Max("number"), round=Max("round"))
        if last["seat"] + len(plan) > limits.SEATS:
            raise InputError(f"A study takes at most {limits.SEATS:,} seats. Give each rater more items.")
        seats = store_seats(study=study, plan=plan, round_number=last["round"] + 1, after=last["seat"])
        _seat_raters(study, seats)
        Study.objects.filter(pk=study.pk, stage=Stage.CLOSED).update(
            stage=Stage.RUNNING, resumed_at=timezone.now()
        )
        log(study=study, actor=actor, action=f"added round {last['round'] + 1} with {len(plan):,} seats")
    study.refresh_from_db(fields=["stage"])
    return seats


def _seat_raters(study: Study, seats: list[Seat]) -> None:
    Rater.objects.bulk_create((new_rater(study=study, seat=seat) for seat in seats), batch_size=500)
