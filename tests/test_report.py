"""The HTML pages, in a real browser."""

import shutil

import pytest
from helpers import TOY_SOLUTION, toy_with
from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
MARKUP = "</pre><img src=x onerror=alert(1)><script>alert(2)</script>"


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on the PATH")
def test_the_report_is_searchable_and_students_text_stays_text(toy):
    toy.hand_in(amy=TOY_SOLUTION, bob=toy_with("return 3 * x"), empty={})
    toy.hand_in(**{"eve' onclick='x": toy_with(f"raise ValueError({MARKUP!r})")})
    toy.grade()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        page, surprises = browser.new_page(), []
        page.on("pageerror", lambda error: surprises.append(error))
        page.on("request", lambda r: r.is_navigation_request() or surprises.append(r.url))
        page.goto((toy.out / "toy-report.html").as_uri())
        shown = page.locator(".student:visible")
        assert shown.count() == 4 and "No files were found" in page.inner_text(".columns")

        page.click("a[data-search=triples]")
        assert shown.count() == 1 and "bob" in shown.inner_text()
        assert "when it triples" in shown.inner_text()

        page.fill("#search", "EVE")
        shown.get_by_text("toy.py", exact=True).click()
        assert MARKUP in shown.inner_text() and page.locator("img").count() == 0

        page.goto(next(toy.out.glob("toy/eve*/feedback.html")).as_uri())
        text = page.inner_text("body")
        assert "<img src=x" in text and "amy" not in text and "bob" not in text
        assert surprises == []
        browser.close()
