import subprocess

import pypandoc
import pytest
import typst
from language.running import PLACE

from ptareport.language.distributions import DISTRIBUTIONS
from ptareport.language.functions import FUNCTIONS
from ptareport.language.parse import parse_model
from ptareport.language.typeset import GREEK, typeset

SHOWN = {
    "y = a - (b - c)": r"y = a - \left(b - c\right)",
    "y = (a + b) * c / d": r"y = \frac{\left(a + b\right) \cdot c}{d}",
    "y = -a^2 + (-a)^2": r"y = -{a}^{2} + {\left(-a\right)}^{2}",
    "y = -k * t - (-k * t)": r"y = -k \cdot t - \left(-k \cdot t\right)",
    "y = 1e-7 * a + 1e-7^2": r"y = 1 \times 10^{-7} \cdot a + {\left(1 \times 10^{-7}\right)}^{2}",
    "y = a == 0.1234567890123": r"y = \left(a = 0.1234567890123\right)",
    "y = 1 <= a < 2 or not b > 1": r"y = \left(1 \leq a < 2 \ \text{or}\  \text{not}\ \left(b > 1\right)\right)",
    "pain_free = theta[2] * omega_cl": r"\text{pain}_{\text{free}} = \theta _{2} \cdot \omega _{\text{cl}}",
    "y = sqrt(Sigma[2,1])": r"y = \sqrt{\text{Sigma}_{2,1}}",
    "y = sex == 'not known'": r"y = \left(\text{sex} = \text{“not known”}\right)",
    "y ~ normal(sd=s, mean=m)": r"y \sim \text{Normal}\left(m,\ \text{SD} = s\right)",
    "y ~ gamma(2, 3)": r"y \sim \text{Gamma}\left(\text{shape} = 2,\ \text{rate} = 3\right)",
    "a, b ~ mvnormal(u, v, w)": r"\left(a,\ b\right) \sim \text{Normal}\left(0,\ \text{covariance} = "
    r"\begin{pmatrix}u & v \\ v & w\end{pmatrix}\right)",
}


def tex(line):
    [statement], problems = parse_model(line, PLACE)
    assert not problems
    return typeset(statement)


@pytest.mark.parametrize("line", SHOWN)
def test_formulas(line):
    assert tex(line) == SHOWN[line]


@pytest.mark.parametrize(
    "line",
    [
        "y = `{{< env HOME >}}`",
        "y = s == '$5 \\input'",
        "y = lp__",
        "_y = 1",
        "y = s == ''",
        "y = " + "a + " * 30 + "a",
    ],
)
def test_what_mathematics_cannot_show_is_left_as_typed(line):
    assert tex(line) is None


def every_construct():
    lines = [
        *SHOWN,
        "y = linInt(d, [a, b], [0, 1])",
        "y = a != b",
        "y = `a.b c` + x_1_a + x_y^a_b^2",
        "y ~ mvnormal(1)",
    ]
    lines += [f"{letter}_{letter} = {letter}^{letter} * {letter}" for letter in GREEK]
    lines += [f"y = {name}(a, key=b)" for name in FUNCTIONS]
    lines += [f"y ~ {name}({', '.join(law.parameters)}, lower=-1)" for name, law in DISTRIBUTIONS.items()]
    return [tex(line) for line in lines]


@pytest.mark.parametrize("target", ["html", "typst", "docx"])
def test_pandoc_converts_every_construct(target, tmp_path):
    formulas, output = every_construct(), tmp_path / f"out.{target}"
    assert None not in formulas
    command = [pypandoc.get_pandoc_path(), "--fail-if-warnings", "--mathml", "-t", target, "-o", output]
    subprocess.run(command, input="\n\n".join(f"$${formula}$$" for formula in formulas).encode(), check=True)
    if target == "typst":
        assert typst.compile(str(output)).startswith(b"%PDF")
