import pytest

from studies.analysis.runs import analyse_now
from studies.rating.simulate import simulate


@pytest.fixture
def study(make_study):
    """A small rotation, filled by simulated raters and not yet analysed."""
    study = make_study(slug="small", survey={"difficulty": True})
    simulate(study=study, seed=1)
    return study


@pytest.fixture
def analysis(study):
    return analyse_now(study=study)
