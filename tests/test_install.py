"""A wheel and a git URL, each installed into an empty environment away from the checkout, run the demo."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import site as sites
from tests.support.waiting import wait_for

UV = Path(sys.executable).with_name("uv")


def wheel(folder):
    subprocess.run([UV, "build", "--quiet", "--wheel", "--out-dir", folder, sites.ROOT], check=True)
    return next(folder.glob("*.whl"))


def git_url(_):
    if not (sites.ROOT / ".git").exists():
        pytest.skip("This is not a git checkout.")
    commit = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=sites.ROOT, text=True).strip()
    return f"git+{sites.ROOT.as_uri()}@{commit}"


@pytest.mark.slow
@pytest.mark.timeout(900)
@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_package_runs_the_demo(source, tmp_path, monkeypatch):
    programs = tmp_path / "environment/bin"
    subprocess.run([UV, "venv", "--quiet", "--python", sys.executable, programs.parent], check=True)
    install = [UV, "pip", "install", "--quiet", "--python", programs / "python"]
    locked = ["--constraint", sites.ROOT / "requirements.lock"]
    subprocess.run([*install, *locked, source(tmp_path)], check=True, cwd=tmp_path)
    monkeypatch.setattr(sites, "RATERLAB", (programs / "raterlab",))

    with sites.Site(tmp_path / "site", PYTHONPATH="") as site, site.client(follow_redirects=True) as client:
        site.serve(command="demo")
        wait_for(lambda: "/r/" in site.log)
        sign_in, rate = (re.search(rf"http\S+/{part}/\S+", site.log)[0] for part in ("welcome", "r"))
        home = client.get(sign_in)
        assert "Try it: two minutes of rating" in home.text
        for address in re.findall(r'"(/static/[^"]+)"', home.text + client.get(rate).text):
            assert client.get(address).status_code == 200

        rotation, passages = (
            client.get(f"/studies/{slug}/downloads/report.json").json()
            for slug in ("demo-rotation", "demo-passages")
        )
        assert [(one["items"], one["ratings"]) for one in rotation["questions"]] == [(300, 1200)] * 10
        assert rotation["simulated"]
        assert passages["learnability"]
        assert client.get("/studies/demo-rotation/downloads/report.pdf").content.startswith(b"%PDF")
