import pytest

from ptareport.errors import InputError
from ptareport.spec.yaml_text import TEXT, parse_yaml


def test_scalars_stay_as_typed():
    parsed = parse_yaml("a: [1.10, 010, no, off, 1e-3, 2027-01-02, 1:30, 'null', !!str 5]\nb:\nc: null", "f")
    assert parsed.data == {
        "a": ["1.10", "010", "no", "off", "1e-3", "2027-01-02", "1:30", "null", "5"],
        "b": None,
        "c": None,
    }
    assert not parsed.problems


def test_anchors_and_merges():
    data = parse_yaml("- &q8 {dose: 1, tau: 8}\n- {<<: *q8, dose: 2}", "f").data
    assert data == [{"dose": "1", "tau": "8"}, {"dose": "2", "tau": "8"}]


def test_lines_of_a_value():
    places = parse_yaml('x: 1\na: |\n  one\n  two\nb: "one\\ntwo"', "f").places
    assert [places[key, TEXT].below(1).line for key in "ab"] == [4, 5]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a: 1\na: 2", "also on line 1"),
        ("\na: {b: max(c, d)}", "a comma ends the entry"),
        ("\na: {b:1}", "needs a space"),
        ("\na: [2,5, 10]", "one number or two"),
        ("\na: [1,000]", "one number or two"),
        ("\nsafety: ! toxic", "write 'not'"),
        ("\na: !!python/object:os.getcwd []", "'!'"),
        ("\n[a]: 1", "must be a word"),
    ],
)
def test_what_yaml_would_misread(text, words):
    [problem] = parse_yaml(text, "f").problems
    assert problem.line == 2
    assert words in str(problem)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a:\n\tb: 1", "line 2.*not tabs"),
        ("a: [1, 2\nb: 3", "line 1.*Close each bracket"),
        ("a: 1\nb:2\nc: 3", "line 2.*colon and a space"),
        ("a: b: c", "line 1.*quotes"),
        ("model: >\n  a = 1\n  b = 2", r"model: \|"),
        ("model:\n  a = 1\n  b = 2", r"model: \|"),
        ("model: 'a = 1 # first\n  b = 2'", r"model: \|"),
        ("a: \x07", "not valid YAML"),
        pytest.param("#" * 250_001, "limit", id="size"),
        pytest.param("[" * 5000, "limit", id="nesting"),
        pytest.param("a: &a [*a]", "limit", id="cycle"),
        pytest.param("".join(f"- &a{i + 1} [{f'*a{i}, ' * 9 * (i > 0)}x]\n" for i in range(12)), "limit", id="aliases"),
        pytest.param(f"- &a {'x' * 5000}\n" + "- *a\n" * 300, "limit", id="long aliases"),
    ],
)
def test_refusals(text, words):
    with pytest.raises(InputError, match=words):
        parse_yaml(text, "f")
