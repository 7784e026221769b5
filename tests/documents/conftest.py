import os
import shutil

import pytest

from ptareport.documents.render import choose_renderer


@pytest.fixture(scope="session", params=["embedded", "quarto"])
def renderer(request):
    if request.param == "quarto" and not shutil.which("quarto") and not os.environ.get("CI"):
        pytest.skip("Quarto is not on PATH")
    return choose_renderer(request.param)
