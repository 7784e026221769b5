import pytest

from ptareport.documents.render import choose_renderer
from ptareport.errors import InputError


@pytest.fixture
def install(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))

    def write(script):
        (tmp_path / "quarto").write_text(script)
        (tmp_path / "quarto").chmod(0o755)

    return write


@pytest.mark.parametrize("version", ["1.7.33", "1.10.2", "2.0.0"])
def test_quarto_is_preferred_when_new_enough(install, version):
    install(f"#!/bin/sh\necho {version}")
    assert (choose_renderer(None).name, choose_renderer("quarto").description) == ("quarto", f"Quarto {version}")
    assert choose_renderer("embedded").name == "embedded"


@pytest.mark.parametrize(
    ("script", "message"),
    [
        (None, "not on PATH"),
        ("#!/bin/sh\necho 1.6.43", r"1\.6\.43 is too old\. Install Quarto 1\.7"),
        ("#!/bin/sh\nexit 1", "does not run"),
        ("not a program", "does not run"),
    ],
)
def test_an_unusable_quarto_is_passed_over_unless_asked_for(install, script, message):
    if script:
        install(script)
    assert choose_renderer(None).name == "embedded"
    with pytest.raises(InputError, match=message):
        choose_renderer("quarto")


def test_an_unknown_name_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean 'quarto'"):
        choose_renderer("quatro")
