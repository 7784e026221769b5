import pytest
from language.running import PLACE, problems_of

from ptareport.errors import InputError
from ptareport.language.check import MAX_PROBLEMS, Checker, Symbol
from ptareport.language.parse import parse_model

GIVEN = {
    "emax": Symbol("a column of the draws"),
    "sex": Symbol("a covariate", "text", frozenset(["sex"]), frozenset(["male", "female"])),
}


@pytest.mark.parametrize(
    ("model", "words"),
    [
        ("x = emx + emx", "Did you mean 'emax'?"),
        ("x = y\ny = 1", "used before it is defined"),
        ("x = x + 1", "defined by itself"),
        ("x = 1\nx = 2", "already defined on an earlier line"),
        ("emax = 1", "already a column of the draws"),
        ("a, a ~ mvnormal(1, 0, 1)", "defined twice"),
        ("a, b = 1", "Only mvnormal"),
        ("a, b ~ normal(0, 1)", "Only mvnormal"),
        ("a, b ~ mvnormal(1, 1)", "takes 3 numbers"),
        ("x ~ Normal(0, 1)", "Did you mean 'normal'?"),
        ("x ~ dnorm(0, 1)", "precision"),
        ("x ~ -normal(0, 1)", "line of its own"),
        ("x ~ normal(0)", "'sd'"),
        ("x ~ normal(0, 1, 2)", "too many"),
        ("x ~ normal(0, sd=1, sd=2)", "named twice"),
        ("x ~ normal(0, 1, upper=Inf)", "Leave out"),
        ("x = rnorm(1, 0, 1)", "name ~ normal"),
        ("x = ifelse(dose > 1, 1, 0)", "Did you mean 'where'?"),
        ("x = EXP(1)", "Did you mean 'exp'?"),
        ("x = THETA(1)", "THETA[1]"),
        ("x = exp(ETA(1))", "~ normal"),
        ("x = Kpuu(2, 1)", "`Kpuu(2,1)`"),
        ("x = dose(1 - emax)", "'*'"),
        ("x = number(1)", "no function"),
        ("x = log(8, 2)", "log(x)"),
        ("x = where(dose, 1, 0)", "where a condition is needed"),
        ("x = not dose", "where a condition is needed"),
        ("x = sex + 1", "Text can only be compared"),
        ("x = sex == 1", "without quotes"),
        ("x = sex == female", '"female"'),
        ("x = sex == 'Female'", "Did you mean 'female'?"),
        ("x = 2 * pk(dose, 1, 1)", "Read it with"),
        ("x = auc(dose)", "pk() first"),
        ("x = cmin(pk(dose, 1, 1))", "no dosing interval"),
        ("x = pk(dose, 1, 1, q=1)", "both q and v2"),
        ("x = [1, 2] + 1", "a list"),
        ("x = at(emax)", "a name and a dose"),
    ],
)
def test_each_misuse_gives_one_problem(model, words):
    [problem] = problems_of(model, **GIVEN)
    assert words in str(problem)


def test_all_problems_come_at_once():
    model = "a = doze\nb = exp(1\nc, d ~ mvnormal(1, 0, 1) 2\ne = EXP(ETA(1)) + a + c + d"
    assert {problem.line for problem in problems_of(model)} == {1, 2, 3, 4}


def test_what_varies_between_patients():
    checker = Checker(dict(GIVEN))
    model = "a ~ normal(0, 1)\nb ~ normal(a, 1)\nc = max(1, 2, b)\nd = where(sex == 'male', 1, 2)\ne = emax"
    checker.model(parse_model(model, PLACE)[0])
    assert [checker.symbols[name].varies for name in "cde"] == [{"a", "b"}, {"sex"}, set()]


def test_at_needs_the_dose_that_the_regimens_set():
    [problem] = problems_of("x = at(dose, 0)", dose=Symbol("defined on an earlier line"))
    assert "at() changes" in problem.cause


def test_limits():
    assert len(problems_of("\n".join(f"x{i} = y{i}" for i in range(200)))) == MAX_PROBLEMS
    with pytest.raises(InputError, match="200 random variables"):
        problems_of("\n".join(f"x{i} ~ normal(0, 1)" for i in range(201)))
