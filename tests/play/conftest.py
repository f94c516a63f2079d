import pytest


@pytest.fixture(autouse=True)
def data_folder(tmp_path_factory, monkeypatch):
    """In place of the user's own, which holds the secret and the locks."""
    folder = tmp_path_factory.mktemp("data") / "golf-env"
    monkeypatch.setattr("platformdirs.user_data_path", lambda name: folder)
    return folder
