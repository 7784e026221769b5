import io
from xml.etree import ElementTree

import matplotlib
import pytest
from matplotlib.figure import Figure
from PIL import Image

from ptareport.documents.render.images import draw, draw_logo, printed_size
from ptareport.errors import InputError


@pytest.mark.parametrize(("size", "printed"), [((4, 3), (4, 3)), ((13, 4), (6.5, 2)), ((6, 17), (3, 8.5))])
def test_figures_shrink_to_fit_the_page(size, printed):
    assert printed_size(Figure(figsize=size)) == {"width": printed[0], "height": printed[1]}


@pytest.mark.filterwarnings("error")
def test_labels_stay_text_whatever_the_users_settings():
    figure = Figure(figsize=(2, 1))
    figure.text(0, 0, "a<b \x07 剂量")
    with matplotlib.rc_context({"svg.fonttype": "path", "savefig.bbox": "tight"}):
        svg = ElementTree.fromstring(draw(figure))
    assert "a<b \ufffd 剂量" in "".join(svg.itertext())
    assert svg.get("width") == "144pt"


def test_drawing_is_repeatable():
    figure = Figure()
    figure.subplots().plot([1, 2], "o")
    assert draw(figure) == draw(figure)


@pytest.mark.parametrize(("pixels", "millimetres"), [((50, 50), (12, 12)), ((900, 100), (45, 5))])
def test_a_logo_is_sized_whatever_its_name(tmp_path, pixels, millimetres):
    Image.new("RGB", pixels).save(tmp_path / "a photo.png", "jpeg")
    logo = Image.open(io.BytesIO(draw_logo(tmp_path / "a photo.png", tmp_path / "work")["logo.png"]))
    assert [side / logo.info["dpi"][0] * 25.4 for side in logo.size] == pytest.approx(millimetres, abs=0.1)


def test_a_bad_logo_is_bad_input(tmp_path):
    with pytest.raises(InputError, match="Cannot read the logo"):
        draw_logo(tmp_path / "logo.png", tmp_path / "work")
    (tmp_path / "logo.png").write_text("words")
    with pytest.raises(InputError, match="not an image"):
        draw_logo(tmp_path / "logo.png", tmp_path / "work")
