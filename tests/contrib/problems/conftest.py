import json

import pytest

from panmix import registry


@pytest.fixture
def answer(capsys, tmp_path, monkeypatch):
    """Gives what `panmix run ARGUMENTS --json` prints, without starting a process."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        assert registry.load("commands", "run")([*map(str, arguments), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run
