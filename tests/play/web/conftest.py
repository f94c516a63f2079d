import pytest

from tests.play.web.browser import Site, chromium


@pytest.fixture(autouse=True)
def records(tmp_path, monkeypatch):
    """Where this test's games are saved."""
    monkeypatch.setenv("GOLF_RECORDS_DIR", str(tmp_path / "records"))
    return tmp_path / "records"


@pytest.fixture(scope="package")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def site(browser, records):
    site = Site(browser)
    yield site
    site.close()
    assert site.errors == []
