"""Follows the site's links and checks each kind of page that it meets, whichever app serves it."""

from urllib.parse import urlsplit

import pytest
from django.urls import resolve, reverse

from studies.accounts.links import invitation_path
from studies.design.passages import import_table
from studies.rating.launch import launch_study
from studies.rating.simulate import simulate
from tests.support.chromium import axe_violations
from tests.support.jobs import finish_jobs

LOOKS = [pytest.param("dark", 390), pytest.param("light", 1280, marks=pytest.mark.slow)]
MUST_MEET = {
    "studies",
    "study",
    "items",
    "item",
    "pairing",
    "concept",
    "design",
    "monitor",
    "results",
    "people",
}


@pytest.fixture
def study(make_study, owner, tmp_path):
    owner.is_staff = True
    owner.save()
    study = make_study(
        launch=False,
        title="A <b>long</b> title, in which " + "unbroken" * 8,
        consent="# Consent\nWe ask for [nothing](https://example.org) more.",
        design={"subset_size": 3},
        survey={"difficulty": True, "questions": [{"text": "Tired?"}]},
    )
    (tmp_path / "t.csv").write_text("image,text,gold\nimg000.png,A passage.,A1\n")
    import_table(study=study, path=tmp_path / "t.csv")
    return study


def faults_of(page):
    too_wide = page.evaluate("document.documentElement.scrollWidth > innerWidth")
    return [f"{page.url}: {one}" for one in axe_violations(page) + ["scrolls sideways"] * too_wide]


def crawl(page, site, seen):
    """The faults of one page of each kind that is not in `seen`, which it adds to."""
    faults, waiting = [], [f"{site}/"]
    while waiting:
        url = waiting.pop()
        path = urlsplit(url).path
        # An address that does not end in a slash is a file, and a rater's link would take the seat.
        if not url.startswith(site) or not path.endswith("/") or path.startswith(("/r/", "/join/")):
            continue
        if (name := resolve(path).url_name) not in seen:
            seen.add(name)
            assert page.goto(url).status == 200, url
            faults += faults_of(page)
            waiting += page.eval_on_selector_all("a[href]", "links => links.map(link => link.href)")
    return faults


@pytest.mark.parametrize(("scheme", "width"), LOOKS)
def test_every_page_passes_axe_and_fits_the_screen(signed_in, live_server, client, study, scheme, width):
    page, seen = signed_in, set()
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 800})
    faults = crawl(page, live_server.url, seen)

    launch_study(study=study)
    simulate(study=study, seed=0)
    client.post(reverse("analyse", args=[study.slug]))
    finish_jobs()
    seen -= {"studies", "study", "all-reports"}
    faults += crawl(page, live_server.url, seen)

    page.context.clear_cookies()
    for path in ("/", invitation_path(), "/welcome/spent/", "/no-such-page/"):
        page.goto(live_server.url + path)
        faults += faults_of(page)
    assert seen >= MUST_MEET
    assert not faults, "\n".join(faults)
