from base64 import b64decode
from xml.etree import ElementTree

import pytest
from browser import visit


def test_text_appears_as_typed_without_javascript(report):
    with visit(report.html, javascript=False) as seen:
        page, image = seen.page, seen.page.locator("figure img")
        shown = page.inner_text("body")
        shown += "".join(ElementTree.fromstring(b64decode(image.get_attribute("src").split(",")[1])).itertext())
        assert [place for place in report.places if report.texts[place] not in shown] == []
        assert (page.title(), image.get_attribute("alt")) == (report.texts["title"], report.texts["alt"])
        assert page.inner_text("pre").startswith("first:\n    block:")
        assert page.locator(".caption-label").all_inner_texts() == ["Figure 1.", "Table 1.", "Table 2.", "Table 3."]
        assert page.locator("math").count() == 2
        with page.expect_download() as download:
            page.click(".downloads a")
        assert download.value.path().read_bytes() == b"dose\r\n\xc2\xb5\r\n"
        assert page.get_attribute(".downloads a", "download") == "résultats 1.csv"


@pytest.mark.parametrize("width", [360, 1100])
def test_the_page_is_offline_accessible_and_fits_the_screen(report, width):
    with visit(report.html, width=width) as seen:
        page = seen.page
        assert page.inner_text("#shown") == "</script><!--<script></SCRIPT>"
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True, True]
        targets = "[...document.querySelectorAll('nav a')].map(a => document.querySelector(a.hash).textContent)"
        assert page.evaluate(targets) == ["Estimand", report.texts["heading"], "Appendix"]
        # axe-core takes seconds over thousands of cells that are all alike.
        page.evaluate("document.querySelectorAll('tbody tr:nth-child(n+10)').forEach(row => row.remove())")
        assert (seen.serious_findings(), seen.requests, seen.errors) == ([], [], [])


def test_the_browser_helper_notices_faults(tmp_path):
    (tmp_path / "bad.html").write_text('<img src="missing.png"><script>throw new Error("oops")</script>')
    with visit(tmp_path / "bad.html") as seen:
        assert seen.requests == [(tmp_path / "missing.png").as_uri()]
        assert any("oops" in error for error in seen.errors)
        assert "image-alt" in dict(seen.serious_findings())
