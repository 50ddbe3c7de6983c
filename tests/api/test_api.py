import io
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.test import Client

from studies.accounts.tokens import create_token
from studies.design.models import Membership, Role
from tests.support.jobs import finish_jobs
from tests.support.pictures import picture, vocabularies

JSON = "application/json"


def client_of(user):
    return Client(headers={"Authorization": f"Bearer {create_token(user=user, name='test')}"})


@pytest.fixture
def api(owner):
    return client_of(owner)


def test_the_schema_is_valid_openapi_without_warnings(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", file=tmp_path / "schema.yml")
    assert "/api/studies/{slug}/analyses/" in (tmp_path / "schema.yml").read_text()


def test_the_manual_lists_every_path_of_the_schema(client, owner):
    client.force_login(owner)
    manual = client.get("/api/docs/").text
    assert all(path in manual for path in client.get("/api/schema/").json()["paths"])


def test_a_revoked_token_stops_working(api, owner):
    assert api.get("/api/studies/").status_code == 200
    owner.tokens.all().delete()
    assert api.get("/api/studies/").status_code == 401


def test_a_refusal_names_the_field_and_the_mend(api):
    answer = api.post("/api/studies/", {"title": "T", "design": {"subsetsize": 3}}, JSON)
    assert (answer.status_code, answer.json()["field"]) == (400, "design.subsetsize")
    assert "Did you mean subset_size?" in answer.json()["detail"]


def test_a_setting_that_the_design_would_ignore_is_refused(api, make_study):
    created = api.post("/api/studies/", {"title": "T", "design": {"raters": 9}}, JSON)
    address = f"/api/studies/{make_study(launch=False).slug}/"
    changed = api.patch(address, {"design": {"raters": 9}}, JSON)
    assert (created.json()["field"], changed.json()["field"]) == ("design.raters", "design.raters")
    assert api.post("/api/studies/", api.get(address).json()["settings"], JSON).status_code == 201


def test_a_zip_is_imported_by_a_job_and_its_items_come_in_pages(api):
    api.post("/api/studies/", {"title": "Zip", "vocabularies": vocabularies(2)}, JSON)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for number in range(101):
            archive.writestr(f"{number:03}.png", picture(number))
        archive.writestr("text.jpg", "no image")
    job = api.post(
        "/api/studies/zip/items/", {"file": SimpleUploadedFile("all.zip", buffer.getvalue())}
    ).json()
    finish_jobs()
    result = api.get(f"/api/jobs/{job['id']}/").json()["result"]
    assert (result["added"], result["refused"][0].split()[0]) == (101, "text.jpg")
    last = api.get(api.get("/api/studies/zip/items/").json()["next"]).json()
    assert [item["name"] for item in last["results"]] == ["100.png"]
    assert api.delete(f"/api/studies/zip/items/{last['results'][0]['id']}/").status_code == 204
    outline = api.get("/api/studies/zip/outline/").json()
    assert (outline["seats"], outline["units"], outline["ratings_per_item"]) == (6, 99, 4)


def test_after_launch_only_wording_changes(api, make_study):
    address = f"/api/studies/{make_study().slug}/"
    assert api.patch(address, {"title": "Better"}, JSON).json()["title"] == "Better"
    refused = api.patch(address, {"design": {"replicates": 2}}, JSON)
    assert (refused.status_code, refused.json()["field"]) == (400, "design.replicates")
    assert api.post(f"{address}stage/", {"stage": "paused"}, JSON).json()["stage"] == "paused"


def test_a_token_has_the_roles_of_its_holder(make_study, teammate, outsider):
    study = make_study()
    Membership.objects.create(study=study, user=teammate, role=Role.VIEWER)
    address, viewer, stranger = f"/api/studies/{study.slug}/", client_of(teammate), client_of(outsider)
    assert viewer.get(f"{address}progress/").json()["waiting"] == 8
    assert {viewer.get(f"{address}links/").status_code, viewer.delete(address).status_code} == {403}
    assert (stranger.get(address).status_code, stranger.get("/api/studies/").json()["count"]) == (404, 0)
