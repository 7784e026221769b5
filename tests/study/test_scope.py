import pytest
from spec.sample import ANALYSIS, problem

pytestmark = pytest.mark.usefixtures("folder")


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ("constants.slope=1", "a constant and a column of the draws"),
        ("constants.dose=1", "set by 'doses' and a constant"),
        ("model.mean=sd = 1\nmean = slope", "already a column of the draws"),
        ("pta.targets.t=y > 1", "depends on y, which varies between patients"),
        ("pta.targets.t={target_dose: tdd}", "Did you mean 'td'?"),
        ("units.yy=points", "Did you mean 'y'?"),
        ("draws.kind=null", "what kind of draws"),
    ],
)
def test_refusals(setting, words):
    assert words in problem(ANALYSIS, setting)


def test_target_doses_need_a_dose():
    text = (
        "doses: [{label: a, mg: 1}]\ndraws: {file: draws.csv, kind: bootstrap}\npta: {targets: {t: {target_dose: td}}}"
    )
    assert "regimens that set 'dose'" in problem(text)
