"""The report as a page: its layout in browsers, its size, and users' text in it."""

import re
from itertools import product

import browsers
import pandas as pd
import pytest
from msgspec.structs import replace
from pages import report
from support import FEATURES, spending, wholesale

import elbowroom
from elbowroom.baseline.changes import AtRisk, Changes, Flow, Loss, Movements

ODD = [
    "<script>alert(1)</script>",
    "$x$",
    "売上高の合計金額（税込）",
    "a & b",
    "{{ 7 * 7 }}",
    "1.2345",
]
NAMES = [
    "Постоянные покупатели продуктов {}",
    "高額購入の常連のお客様グループ第{}番",
    "W" * 24 + "{}",
]
PHONE, A4, LAPTOP = 320, 718, 1366  # A4 without its margins
LAYOUT = """
    const texts = [...page.querySelectorAll("body *")].filter(element => element.offsetWidth &&
        [...element.childNodes].some(node => node.nodeType == 3 && node.data.trim()));
    const boxes = [...page.querySelectorAll("td, th, article, li")];
    const broken = texts.flatMap(each => [...each.childNodes]).filter(node => node.nodeType == 3)
        .flatMap(node => [...node.data.matchAll(/(?<!\\S)[A-Z]?[a-z0-9,.%]{2,12}(?!\\S)/g)]
        .filter(word => {
            const range = page.createRange();
            range.setStart(node, word.index);
            range.setEnd(node, word.index + word[0].length);
            return range.getClientRects().length > 1;
        }).map(word => word[0]));
    return {
        broken,
        sideways: page.documentElement.scrollWidth - page.documentElement.clientWidth,
        smallest: Math.min(...texts.map(each => parseFloat(view.getComputedStyle(each).fontSize))),
        spilling: boxes.filter(b => b.scrollWidth > b.clientWidth + 1).map(b => b.innerText),
        overview: page.querySelector(".overview").getBoundingClientRect().bottom,
        headings: [...page.querySelectorAll("article h3")].map(heading => heading.innerText),
        active: page.querySelectorAll("script, img, iframe").length,
        fetched: view.performance.getEntriesByType("resource").length,
        text: page.body.textContent,
    };
"""


def named_and_refreshed(k):
    table = wholesale().rename(columns=dict(zip(FEATURES, ODD, strict=True)))
    table = table.assign(
        Region=table.Channel.map({1: "<img src=x>", 2: "b"}),
        Customer=[f"<b>{i}" for i in range(440)],
    )
    table[ODD] *= 1000
    found = elbowroom.segment(
        table, k=k, k_max=2, value=ODD, describe=["Region", "Channel"], quiet=True
    )
    names = [NAMES[number % 3].format(number) for number in found._run.model.numbers]
    flows = [Flow(a, b, 9, 1, 1e9, 1e8) for a, b in product([*range(k), None], repeat=2)][:-1]
    moved = Movements(flows, AtRisk(1, 9e8, 1, 9e8, 30, [Loss("<b>1", 0, None, 9e8, None)]))
    before, sizes = dict(enumerate(names)), dict.fromkeys(range(k), 99)
    changes = Changes(before, sizes, (1, 31), moved, [], 0.5, sizes_by_pinned=sizes)
    run = found._run
    found._run = replace(
        run, model=replace(run.model, names=names), fit=replace(run.fit, changes=changes)
    )
    return found


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    for k in 2, 6, 12:
        named_and_refreshed(k).report(folder / f"{k}.html")
    return folder


@pytest.mark.parametrize("browser", ["chromium", "firefox"])
def test_layout_with_long_names(pages, browser):
    if not browsers.find(browser):
        pytest.skip(f"needs {browser}")
    frames = list(product(["2.html", "6.html", "12.html"], [PHONE, A4, LAPTOP]))
    for (name, width), found in browsers.measure(browser, pages, frames, LAYOUT).items():
        k = int(name.partition(".")[0])
        assert (found["sideways"], found["spilling"], found["broken"]) == (0, [], []), (name, width)
        assert found["smallest"] >= 11 and found["active"] == found["fetched"] == 0
        assert all(NAMES[i % 3].format(i) in " ".join(found["headings"]) for i in range(k))
        assert all(text in found["text"] for text in [*ODD, "<img src=x>", "<b>1"])
        if width == LAPTOP and k <= 6:
            assert found["overview"] <= 640  # what a browser leaves of 768
        assert "but they come out the same each time." not in found["text"].lower()


def test_stays_small_with_many_features_and_segments(tmp_path):
    table = pd.DataFrame(spending(1500, 50)).add_prefix("Category ")
    found = elbowroom.segment(table, k=25, n_init=1, k_max=1, quiet=True)
    assert len(report(found, tmp_path).markup) < 300_000


@pytest.mark.parametrize(
    ("values", "k", "search"),
    [
        ([1, 2], 1, {}),
        ([1, 2], 2, {}),
        ([0] * 20 + [1] * 20 + [5], 3, {"method": "lloyd", "init": "random", "max_iter": 0}),
    ],
)
def test_degenerate_tables_get_a_report(tmp_path, values, k, search):
    table = pd.DataFrame({"a": values})
    found = elbowroom.segment(
        table, features=["a"], value=["a"], k=k, n_init=1, quiet=True, **search
    )
    page = report(found, tmp_path)
    assert len(page.part("overview").rows()) == k and not re.search(
        r"\b(nan|None|inf)\b", page.text
    )
