from datetime import timedelta

import pytest
from django.contrib.auth import get_user
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from studies.accounts import links
from studies.accounts.models import Link

pytestmark = pytest.mark.django_db
PASSWORD = "three unrelated words"


def join(client, path, name):
    return client.post(path, {"username": name, "password1": PASSWORD, "password2": PASSWORD})


def sign_in(name, password):
    client = Client()
    client.post("/sign-in/", {"username": name, "password": password})
    return get_user(client).is_authenticated


def test_the_first_link_makes_an_admin_and_no_other_first_link_works_after_it(client):
    earlier, path = links.first_sign_in_path(), links.first_sign_in_path()
    assert client.get(path).status_code == 200
    join(client, path, "owner")
    assert get_user(client).is_staff
    assert links.first_sign_in_path() is None
    assert [join(Client(), one, "outsider").status_code for one in (path, earlier)] == [404, 404]
    assert User.objects.count() == 1


def test_a_first_link_is_void_once_an_admin_has_come_in_another_way():
    path = links.first_sign_in_path()
    User.objects.create_user("admin", password=PASSWORD, is_staff=True)
    assert join(Client(), path, "outsider").status_code == 404


def test_the_demo_link_signs_in_once_and_leaves_no_password_to_guess(client):
    path = links.demo_sign_in_path()
    Client().head(path)
    assert client.get(path).url == "/"
    assert get_user(client).is_staff
    assert not get_user(client).has_usable_password()
    assert Client().get(path).status_code == 404


def test_after_the_demo_the_first_link_names_the_demo_admin_instead_of_adding_one(client):
    links.demo_sign_in_path()
    join(client, links.first_sign_in_path(), "owner")
    assert list(User.objects.values_list("username", "is_staff")) == [("owner", True)]


def test_a_weak_password_or_a_taken_name_does_not_spend_an_invitation(client, owner):
    path = links.invitation_path()
    assert "already has this name" in join(client, path, "OWNER").text
    assert "too short" in client.post(path, {"username": "teammate", "password1": "x", "password2": "x"}).text
    join(client, path, "teammate")
    assert (get_user(client).username, get_user(client).is_staff) == ("teammate", False)


def test_of_two_requests_that_found_one_link_only_the_first_gets_an_account():
    secret = links.invitation_path().split("/")[2]
    one, two = links.find_link(secret), links.find_link(secret)
    assert links.use_link(link=one, user=User(username="teammate"))
    assert not links.use_link(link=two, user=User(username="outsider"))
    assert User.objects.count() == 1


def test_a_link_expires_and_its_secret_is_not_stored(client):
    path = links.invitation_path()
    assert path.split("/")[2] not in str(Link.objects.values().get())
    Link.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert client.get(path).status_code == 404


def test_a_name_signs_in_in_any_case(db):
    User.objects.create_user("Équipe", password=PASSWORD)
    assert sign_in(" éQUIPE", PASSWORD)
    assert not sign_in("Équipe", PASSWORD.upper())


def test_guessing_locks_one_account_and_a_reset_link_opens_it_and_ends_its_sessions(
    client, owner, teammate, settings
):
    client.force_login(owner)
    for attempt in range(settings.AXES_FAILURE_LIMIT):
        sign_in("OWNER" if attempt % 2 else "owner", "wrong")
    assert not sign_in("owner", "owner's password")
    assert sign_in("teammate", "teammate's password")
    stale, path = links.reset_path(user=owner), links.reset_path(user=owner)
    assert Client().get(stale).status_code == 404
    Client().post(path, {"new_password1": PASSWORD, "new_password2": PASSWORD})
    assert sign_in("owner", PASSWORD)
    assert client.get("/").status_code == 302
