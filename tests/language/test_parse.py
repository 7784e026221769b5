import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from language.running import PLACE, problems_of, value

from ptareport.errors import InputError
from ptareport.language.evaluate import Undefined
from ptareport.language.parse import MAX_DEPTH, defined_by, logical_lines, parse_expression, parse_model
from ptareport.language.syntax import names_in
from ptareport.language.typeset import typeset


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 + 2 * 3", 7),
        ("8 - 3 - 2", 3),
        ("8 / 4 / 2", 1),
        ("8 / 4 * 2", 4),
        ("-2^2", -4),
        ("(-2)^2", 4),
        ("2^3^2", 512),
        ("2 ** 3 ** 2", 512),
        ("2^-1 * 4", 2),
        ("2^-1^2", 0.5),
        ("2 * -3", -6),
        ("1 - -+1", 2),
        ("1e-3 + .5 + 2. + 1E2", 102.501),
        ("010", 10),
        ("6 × 2 − 1", 11),
        ("1 + 1 > 1", 1),
        ("not 1 > 2", 1),
        ("not 1 > 2 and 1 > 2", 0),
        ("1 < 2 or 1 < 2 and 1 > 2", 1),
        ("3 > 2 > 1", 1),
        ("1 ≤ 3 ≤ 2", 0),
        ("1 ≠ 2", 1),
        ("-2<-1", 1),
        ("(1 < 2) + (2 < 3)", 2),
        ("1 + 1  # + 1", 2),
    ],
)
def test_precedence_is_as_in_r(text, expected):
    assert value(text) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        *((name, name) for name in ["lambda", "order", "nothing", "android", "lp__", "_x", "ω", "e1", "theta[2]"]),
        ("Sigma[ 2, 1 ]", "Sigma[2,1]"),
        ("`OMEGA(1,1)`", "OMEGA(1,1)"),
        ("`a # b`", "a # b"),
    ],
)
def test_names(text, name):
    assert list(names_in(parse_expression(text, PLACE).value)) == [name]


@pytest.mark.parametrize(
    ("line", "marked", "remedy"),
    [
        ("x <- dose", "<", "'='"),
        ("x = (dose + 1", "", "not closed"),
        ("x = dose + 1)", ")", "too many"),
        ("x = dose;", ";", "without ';'"),
        ("real x = dose", "x", "no type"),
        ("x = dose * 0,5", ",", "point"),
        ("x = 2dose", "d", "'*'"),
        ("x = dose > 1 & dose < 2", "&", "'and'"),
        ("x = dose > 1 AND dose < 2", "A", "lower case"),
        ("x = dose.GT.1", ".", "Compare with >"),
        ("x = if (dose > 1) 2 else 3", "2", "where("),
        ("x = np.exp(dose)", ".", "prefix"),
        ("x = log.dose", ".", "backticks"),
        ("x ~ normal(0, 1) T[0,]", "T", "lower="),
        ("x = dose > 60%", "%", "fraction"),
        ("x = dose – 1", "–", "minus"),
        ("x = 1e999", "1e999", "too large"),
        ("x = 1 < dose > 2", "1 < dose > 2", "one way"),
        ("x = max(a=1, 2)", "max(a=1, 2)", "must come before"),
        ("x = neg(1, 2)", "neg(1, 2)", "minus"),
    ],
)
def test_an_error_points_at_its_place_and_spares_later_lines(line, marked, remedy):
    [problem] = problems_of(f"# heading\n\na = 1\n{line}\ny = x + a")
    quoted, marks = problem.excerpt.split("\n")
    assert (problem.line, quoted) == (4, line)
    assert line[marks.index("^") : len(marks)] == marked
    assert remedy in str(problem)


@pytest.mark.parametrize(
    ("text", "starts"),
    [
        ("a = max(1,\n  2\n)\nb = 2", [0, 3]),
        ("a = 1 +  # it's (long\n\n  2\nb = 2", [0, 3]),
        ("a = (1\n + 2)\nb = 2", [0, 2]),
        ("a = x and\n  y\nb = door\nc = 1", [0, 2, 3]),
        ("a = `(`\nb = ')'", [0, 1]),
        ("a = f(1\nb = g(2,\n 3)\nc = 3", [0, 1, 3]),
        ("a = 1\r\n\r\nb = 2\r\n", [0, 2]),
    ],
)
def test_where_statements_start(text, starts):
    assert [start for start, _ in logical_lines(text)] == starts


def test_an_error_in_a_continued_statement_names_its_own_line():
    assert {problem.line for problem in problems_of("a = max(1,\n  2,\n  doze)\nb = (1\nc = $")} == {3, 4, 5}


def test_source_leaves_comments_out():
    [statement], _ = parse_model("a = max(1,  # one\n  `#`)", PLACE)
    assert statement.source(statement.value) == "max(1, `#`)"


@pytest.mark.parametrize(
    ("text", "names"),
    [("a, `b c`, d[1, 2] ~ (", ["a", "b c", "d[1,2]"]), ("if (a == 1) b = 2", ["b"]), ("x <- 1", ["x"]), ("= 1", [])],
)
def test_defined_by(text, names):
    assert defined_by(text) == names


@pytest.mark.parametrize("shape", ["abs({})", "-{}", "({} + 1)", "where(dose > 0, {}, 1)", "at({}, 1)"])
def test_the_deepest_expression_runs_and_a_deeper_one_is_refused(shape):
    text = "dose"
    for _ in range(MAX_DEPTH - 1):
        text = shape.format(text)
    assert abs(value("x", f"x = {text}", dose=1)) >= 1
    with pytest.raises(InputError, match="nested more than"):
        parse_expression(shape.format(shape.format(text)), PLACE)


def test_chains_inside_chains_cannot_double_without_end():
    with pytest.raises(InputError, match="chained comparisons"):
        parse_expression("(0 < " * 60 + "x" + " < 1)" * 60, PLACE)


@pytest.mark.parametrize("model", ["a = 1\n" * 2001, "a = 1  #" + "x" * 100_000], ids=["statements", "characters"])
def test_limits(model):
    with pytest.raises(InputError, match="limit"):
        parse_model(model, PLACE)


LEAVES = st.sampled_from(["dose", "a", "p", "0", "1.5", "'w'", "[1, 2]", "dose > 1"])
CALLS = "exp where min at pk auc cmin conc linInt round_to normal bernoulli mvnormal number emax".split()  # noqa: SIM905
SIGNS = st.sampled_from(["+", "-", "*", "/", "^", "<", "==", "!=", "and", "or", "and not"])
EXPRESSIONS = st.recursive(
    LEAVES,
    lambda inner: (
        st.builds("({} {} {})".format, inner, SIGNS, inner)
        | st.builds(lambda f, args: f"{f}({', '.join(args)})", st.sampled_from(CALLS), st.lists(inner, max_size=3))
    ),
    max_leaves=6,
)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(EXPRESSIONS, st.integers(0, 40), st.sampled_from(["", "", "", *"()[],=~`'#\n\0.\\"]))
def test_any_text_is_refused_or_runs(text, position, slip):
    model = f"a = dose + 1\np = pk(dose, 1, 2)\nx = {text[:position]}{slip}{text[position:]}\ny = x + 0"
    if problems := problems_of(model):
        assert all(problem.line and problem.excerpt for problem in problems)
        return
    assert all("{{<" not in (typeset(statement) or "") for statement in parse_model(model, PLACE)[0])
    try:
        assert value("y", model, dose=[0, 2]).dtype == float
    except Undefined as error:
        assert error.cause
