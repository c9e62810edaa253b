import shutil

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

from bakeoff.meta_analysis.retabulating import TablesOptions, make_tables
from bakeoff.store.records import write_record

SCRIPT = "<script>window.hacked=1</script>"
IMAGE = '"><img src=x onerror="window.hacked=1">'


@pytest.fixture(scope="module")
def browser():
    path = next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )
    if not path:
        pytest.skip("needs Chromium or Chrome on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    out = tmp_path_factory.mktemp("report")
    scores = {"alpha": (0.9, 0.8), "beta": (0.085, 0.3), SCRIPT: (-0.5, 0.1), "gamma": (None, 0.6)}
    fits = [
        (dataset, "regression", model, "ok" if score else "failed", score, "" if score else IMAGE)
        for dataset, pair in scores.items()
        for model, score in zip(["srl", IMAGE], pair, strict=True)
    ]
    columns = ["dataset", "task", "model", "status", "test_r2", "reason"]
    scores = pd.DataFrame(fits, columns=columns)
    scores["fit"] = np.where(scores["dataset"] == SCRIPT, "fit", "")
    scores.to_csv(out / "scores.csv", index=False)
    rows = pd.DataFrame({"row": range(5), "y": np.arange(5.0), "score": np.arange(5.0) ** 0.9})
    rows.assign(dataset=SCRIPT, model=IMAGE, repeat=0).to_parquet(out / "predictions.parquet")
    record = {"chosen": {IMAGE: IMAGE}, "equation": SCRIPT, "warnings": [IMAGE]}
    write_record(out / "fit", {"repeats": [record | {"terms_by_kind": {IMAGE: 1}}]}, {})
    make_tables([out], out / "tables", TablesOptions())
    return (out / "tables/report.html").as_uri()


@pytest.fixture
def page(browser, report):
    """The open report. After each test: it logged no error and asked for nothing but itself."""
    page, errors, requests = browser.new_page(offline=True), [], []
    page.on("console", lambda message: errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(report)
    yield page
    page.close()
    assert errors == []
    assert [url for url in requests if not url.startswith("data:")] == [report]


def names(page):
    return page.locator(".index > figure tbody tr:visible a").all_inner_texts()


def test_sorting_is_by_number_with_failures_last(page):
    heading = page.get_by_role("button", name="SRL")
    heading.click()
    assert names(page) == [SCRIPT, "beta", "alpha", "gamma"]
    heading.click()
    assert names(page) == ["alpha", "beta", SCRIPT, "gamma"]


def test_search(page):
    for typed, expected in [("ALP", ["alpha"]), ("failed", ["gamma"]), ("nothing", [])]:
        page.get_by_role("searchbox").fill(typed)
        assert names(page) == expected
    page.get_by_role("searchbox").fill("")
    assert len(names(page)) == 4


def test_names_stay_text(page):
    page.get_by_role("link", name=SCRIPT).click()
    assert page.locator("details[open] pre").first.inner_text() == SCRIPT
    assert page.locator("details[open] svg").is_visible()
    assert page.evaluate("window.hacked") is None
    assert page.locator("script").count() == 1
    assert page.evaluate("[...document.images].every((image) => image.naturalWidth > 0)")


def test_failures_are_in_plain_view(page):
    alert = page.get_by_role("alert")
    assert "1 fit gave no score" in alert.inner_text()
    link = page.get_by_role("link", name="Failed and missing fits")
    assert IMAGE in page.locator(link.get_attribute("href")).inner_text()


def test_the_page_fits_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.get_by_role("link", name=SCRIPT).click()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
