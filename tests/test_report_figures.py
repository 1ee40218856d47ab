"""What the report says and draws, against pandas and scikit-learn on the same customers."""

import json
import re
from contextlib import chdir
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.metrics import pairwise_distances
from support import FEATURES, FIVE, ROOT, Project, paths, scaled, wholesale

LISTED = 12


@dataclass(frozen=True)
class Run:
    page: str
    values: pd.DataFrame
    segments: np.ndarray
    stability: pd.Series
    project: Project

    def section(self, name):
        return re.search(rf'<section id="{name}">(.*?)</section>', self.page, re.DOTALL)[1]

    def column(self, heading):
        """Of the table of segments."""
        header, *rows = cells(self.section("segments").partition("</table>")[0])
        [place] = [j for j, cell in enumerate(header) if cell.startswith(heading)]
        return [row[place] for row in rows]

    @property
    def centres(self):
        return pd.DataFrame(scaled(self.values), columns=FEATURES).groupby(self.segments).mean()


def cells(html):
    return [
        [re.sub("<[^>]*>", "", cell).strip() for cell in re.split(r"<t[hd]\b[^>]*>", row)[1:]]
        for row in re.split(r"<tr\b[^>]*>", html.partition("</table>")[0])[1:]
    ]


def drawn(run):
    """The pictures' figures, by segment number. The page holds them only as shapes."""
    evidence = json.loads((run.project.folder / paths.evidence).read_bytes())
    numbers = np.array(json.loads((run.project.folder / paths.model).read_bytes())["numbers"])
    boxes, centres = np.array(evidence["boxes"]), np.array(evidence["plane"]["centres"])
    return boxes[numbers.argsort()], centres[numbers.argsort()]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    project, table = Project(tmp_path_factory.mktemp("report")), wholesale(ids=True)
    (project.folder / "params.yaml").write_bytes((ROOT / "params.yaml").read_bytes())
    with chdir(project.folder):
        project.use(table, id="Customer", value=FEATURES).set(elbow={"k_max": 2}).run(
            *FIVE, "advise", "evaluate", "report"
        )
    return Run(
        (project.folder / paths.report).read_text("utf-8"),
        table.set_index("Customer")[FEATURES],
        project.assignments().segment.to_numpy(),
        project.csv("quality").set_index("segment").stability,
        project,
    )


def test_high_is_above_the_mean_and_low_below(run):
    ratios, seen = run.values.groupby(run.segments).mean() / run.values.mean(), set()
    for segment, words in enumerate(run.column("What sets it apart")):
        assert run.centres.loc[segment].abs().idxmax() in words
        for side, features in re.findall(r"(High|Low) (.*?\))\.", words):
            seen.add(side)
            for feature, ratio in re.findall(r"(\w+) \(([\d.]+)×\)", features):
                assert float(ratio) == pytest.approx(ratios[feature][segment], abs=0.05)
                assert (ratios[feature][segment] > 1) == (side == "High")
    assert seen == {"High", "Low"}


def test_only_stable_segments_are_to_be_acted_on(run):
    stable = run.stability.index[run.stability >= 0.75]
    named, share = re.search(
        r"Segments? ([\d, and]+) (?:is|are) stable enough to act on: ([\d.]+%)",
        run.section("verdict"),
    ).groups()
    assert 0 < len(stable) < len(run.stability)
    assert [int(number) for number in re.findall(r"\d+", named)] == stable.tolist()
    assert share == f"{np.isin(run.segments, stable).mean():.1%}"


def test_shares_of_customers_and_of_spending(run):
    spent = run.values.sum(axis=1).groupby(run.segments)
    for heading, amounts in (
        ("Share of customers", spent.size()),
        ("Share of spending", spent.sum()),
    ):
        assert run.column(heading) == [f"{share:.1%}" for share in amounts / amounts.sum()]


@pytest.mark.parametrize("heading", ["Far from every centre", "Borderline"])
def test_accounts_to_review(run, heading):
    distances = pairwise_distances(scaled(run.values), run.centres.to_numpy())
    own, next_nearest = np.sort(distances, axis=1).T[:2]
    if heading == "Borderline":
        measure, limit = own / next_nearest, 0.9
    else:
        measure, limit = own, 3 * np.sqrt(np.mean(own**2))
    chosen = [row for row in np.argsort(-measure) if measure[row] > limit]
    count, _, listed = run.section("review").partition(f"{heading}: ")[2].partition("<")
    assert int(count) == len(chosen) > 0
    assert cells(listed)[1:] == [
        [run.values.index[row], *map(str, distances[row].argsort()[:2]), f"{own[row]:.2f}"]
        for row in chosen[:LISTED]
    ]


def test_the_plane_is_that_of_the_first_two_components(run):
    pca = PCA(2).fit(scaled(run.values))
    for number, share in enumerate(pca.explained_variance_ratio_, 1):
        assert f"Component {number} ({share:.0%})" in run.section("pictures")
    for number, loadings in enumerate(pca.components_, 1):
        main = FEATURES[abs(loadings).argmax()]
        assert f"Component {number} means more {main}" in run.section("pictures")
    _, centres = drawn(run)
    assert centres == pytest.approx(pca.transform(run.centres.to_numpy()), abs=0.001)


def test_boxes_hold_the_middle_half_and_lines_the_middle_ninety_percent(run):
    boxes, _ = drawn(run)
    for segment, values in run.values.groupby(run.segments):
        expected = np.percentile(values, [5, 25, 50, 75, 95], axis=0, method="inverted_cdf")
        assert boxes[segment].tolist() == expected.T.tolist()


def test_boxes_and_lines_end_in_the_order_of_their_quantiles(run):
    """Only the order, since an axis may be logarithmic."""
    figure = run.section("pictures").partition('id="boxes"')[2]
    level_lines = re.findall(r'd="M (\S+) (\S+)\s+L (\S+) \2\s*" clip-path', figure)
    ends = np.array(level_lines, float)[:, [0, 2]].reshape(len(FEATURES), -1)
    for feature, places in zip(FEATURES, ends, strict=True):
        values = [
            np.percentile(values, pair, method="inverted_cdf")
            for pair in ([5, 95], [25, 75])
            for _, values in run.values[feature].groupby(run.segments)
        ]
        assert (np.diff(places[np.argsort(values, axis=None)]) >= 0).all()
