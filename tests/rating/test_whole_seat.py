"""A seat in a browser against a real server, read back through the export."""

import random
import tomllib

import pytest
import tomli_w

from tests.support.pictures import vocabularies, write_pictures
from tests.support.rater_page import RaterPage
from tests.support.site import Site


def launch(site, study_file):
    """Gives the slug and the first seat's link."""
    slug = site.run("study", "create", study_file).stdout.strip()
    site.run("study", "launch", slug)
    site.serve()
    return slug, site.table("study", "links", slug, "--base-url", site.url)[0]["url"]


@pytest.mark.slow
def test_answers_across_a_killed_server_and_a_closed_tab_arrive_once(page, tmp_path):
    write_pictures(tmp_path / "images", 6)
    study = {"title": "T", "items": {"images": "images"}, "design": {"kind": "everyone"}}
    (tmp_path / "study.toml").write_text(tomli_w.dumps(study | {"vocabularies": vocabularies(6)}))
    with Site(tmp_path) as site:
        slug, link = launch(site, "study.toml")
        seat = RaterPage(page, link)
        seat.go_on_from("instructions")
        seat.images_fetched(6)
        for position in range(4):
            seat.answer(1, position, str(position + 1))
            if position == 1:
                site.kill()
        seat.item(1, 4)
        page.close()
        site.serve()
        seat = RaterPage(page.context.new_page(), link)
        seat.answer(1, 4, "5")
        seat.images_fetched(6)
        site.kill()
        seat.answer(1, 5, "6")
        seat.screen("saving")
        site.serve()
        seat.screen("finished")
        rows = site.table("study", "export", slug, "judgements")
        answers = site.python(
            "from studies.rating.models import Visit; print(Visit.objects.filter(answers=True).count())"
        )
        assert link.split("/")[-2] not in site.log
    ticked = sorted((int(row["position"]), row["concept"]) for row in rows if row["value"] == "1")
    assert [concept for _, concept in ticked] == ["A1", "A2", "A3", "A4", "A5", "A6"]
    assert (len(rows), answers) == (36, 6)


@pytest.mark.slow
def test_the_rotation_on_real_photographs_exports_the_keys_that_were_pressed(page, tmp_path, reference_data):
    study_file = reference_data.parent / "examples" / "rotation.toml"
    settings = tomllib.loads(study_file.read_text())
    key_of = {c["name"]: str(n) for v in settings["vocabularies"] for n, c in enumerate(v["concepts"], 1)}
    chance, pressed = random.Random(0), {}
    with Site(tmp_path) as site:
        slug, link = launch(site, study_file)
        site.run("study", "simulate", slug, "--leave", 1)
        plan = [row for row in site.table("study", "plan", slug) if row["seat"] == "1"]
        seat = RaterPage(page, link)
        seat.go_on_from("instructions")
        for block, length in ((-1, 2), (0, 3)):
            for position in range(length):
                seat.answer(block, position, "1")
            seat.go_on_from("block")
        for block in range(1, 7):
            for position, row in enumerate(row for row in plan if row["block"] == str(block)):
                keys = [key for key in "12345" if chance.random() < 0.4]
                seat.answer(block, position, *keys)
                pressed |= {
                    (row["item"], name): int(key_of[name] in keys) for name in row["concepts"].split("|")
                }
            if block < 6:
                seat.go_on_from("block")
        seat.screen("survey")
        seat.press(*"1234512345", "Enter")
        seat.screen("finished")
        rows = [row for row in site.table("study", "export", slug, "judgements") if row["seat"] == "1"]
        site.run("study", "report", slug, "-o", "report.html")
    assert len(rows) == len(pressed) == 200
    assert {(row["item"], row["concept"]): int(row["value"]) for row in rows} == pressed
    assert "Boat/Ship" in (tmp_path / "report.html").read_text()
