import shutil

import pandas as pd
import pytest
from support import FEATURES, paths, spending, wholesale

from elbowroom.project import stages

SECTIONS = ["verdict", "segments", "pictures", "rules", "choice", "review", "origin"]
PICTURES = ["centres", "plane", "boxes", "curves", "splits"]
ODD = ["<script>alert(1)</script>", "$x$", "売上", "a & b", "{{ 7 * 7 }}", "1.2345"]


def report(project):
    project.run(*(name for name in stages.NAMES if name != "crosscheck"))
    return paths.report.read_text("utf-8")


def test_verdict_on_wholesale(project):
    page = report(project.set(elbow={"k_max": 5}))
    verdict = page[page.index('id="verdict"') : page.index('id="segments"')]
    assert all(
        words in verdict for words in ("Segment 4 is a single customer", "set_aside", "log1p")
    )
    assert "Share of spending" in page and "36,847" in page


def test_no_share_of_spending_where_features_do_not_add_up(project):
    table = wholesale().rename(columns={"Milk": "Age"})
    assert "Share of spending" not in report(
        project.use(table, features=["Age", "Fresh"]).set(elbow={"k_max": 2})
    )


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_opens_offline_and_shows_names_as_typed(project):
    from playwright.sync_api import sync_playwright

    table = wholesale().rename(columns=dict(zip(FEATURES, ODD, strict=True)))
    table = table.assign(Region="<img src=x>", Customer=[f"<b>{i}" for i in range(440)])
    report(project.use(table, features=ODD, id="Customer").set(elbow={"k_max": 5}))
    address, troubles, requests = (project.folder / paths.report).as_uri(), [], []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page()
        for event in "console", "pageerror", "dialog":
            page.on(event, lambda trouble: troubles.append(trouble))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(address)
        assert [
            section.get_attribute("id") for section in page.locator("section").all()
        ] == SECTIONS
        for name in PICTURES:
            assert page.locator(f"#{name} svg").first.bounding_box()["height"] > 100
        for name in "centres", "boxes":
            assert set(ODD) <= set(page.locator(f"#{name} text").all_text_contents())
        assert page.locator("script, img, b").count() == 0
        browser.close()
    assert (troubles, requests) == ([], [address])


def test_stays_small_with_many_features_and_segments(project):
    table = pd.DataFrame(spending(3000, 50)).add_prefix("Category ")
    project.use(table, features=list(table), describe=[]).set(k=25, n_init=1, elbow={"k_max": 2})
    assert len(report(project).encode()) < 2_000_000


@pytest.mark.parametrize(
    ("values", "k", "search"),
    [
        ([1, 2], 1, {}),
        ([1, 2], 2, {}),
        ([0] * 20 + [1] * 20 + [5], 3, {"method": "lloyd", "init": "random", "max_iter": 0}),
    ],
)
def test_degenerate_tables_get_a_report(project, values, k, search):
    project.use(pd.DataFrame({"a": values}), features=["a"], describe=[]).set(
        k=k, n_init=1, search=search
    )
    page = report(project)
    assert all(f'id="{name}"' in page for name in SECTIONS) and ">nan" not in page
    assert project.run("crosscheck").json("crosscheck")["runs"] == 10 * len(set(values))
