import pytest
import raygauge


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def ball():
    return raygauge.Scene.load("icosphere", 80)
