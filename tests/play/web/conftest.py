import pytest


@pytest.fixture(autouse=True)
def records(tmp_path, monkeypatch):
    """Where this test's games are saved."""
    monkeypatch.setenv("GOLF_RECORDS_DIR", str(tmp_path / "records"))
    return tmp_path / "records"
