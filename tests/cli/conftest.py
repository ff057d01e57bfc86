from typing import NamedTuple

import pytest

from tickwork.cli import main


class Result(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def tickwork(capsys, tmp_path, monkeypatch):
    """The command line, run in this process and in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with pytest.raises(SystemExit) as raised:
            main(list(map(str, arguments)))
        return Result(raised.value.code, *capsys.readouterr())

    return run
