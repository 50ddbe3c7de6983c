import pytest

from studies.design.models import LogEntry
from studies.rating.commits import committed
from studies.rating.visits import record_visits
from tests.support.rating import at_once, started, stored, whole_seat

pytestmark = pytest.mark.django_db(transaction=True)


def test_raters_who_save_at_once_and_each_twice_get_every_visit_stored_once(make_study):
    study = make_study()
    raters = [started(study, seat) for seat in range(1, 9)]
    outboxes = [(rater, whole_seat(rater)) for rater in raters]

    def send(outbox):
        rater, visits = outbox
        return [record_visits(rater=rater, visits=[visit]) for visit in visits]

    receipts = [receipt for future in at_once(send, outboxes * 2) for receipt in future.result()]
    assert not any(receipt.refused or receipt.early for receipt in receipts)
    assert [len(stored(rater)) for rater in raters] == [9] * 8


def test_work_is_stored_exactly_when_it_is_acknowledged_though_others_fail(make_study):
    study = make_study(images=0, launch=False)

    def write(number):
        LogEntry.objects.create(study=study, action="test", detail=str(number))
        return 1 / (number % 8)

    futures = at_once(lambda number: committed(lambda: write(number)), range(32))
    acknowledged = [number for number, future in enumerate(futures) if not future.exception()]
    assert len(acknowledged) >= 24
    assert sorted(int(entry.detail) for entry in study.log.filter(action="test")) == acknowledged
