import pytest

from tests.support.services import S3, Postgres
from tests.support.site import Site


@pytest.fixture(scope="module")
def postgres():
    with Postgres() as running:
        yield running


@pytest.fixture(scope="module")
def s3():
    with S3() as running:
        yield running


@pytest.fixture
def site(tmp_path):
    with Site(tmp_path / "site") as one:
        yield one
