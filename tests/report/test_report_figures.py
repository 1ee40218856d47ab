"""What the report says, against pandas and scikit-learn on the same customers."""

import re
import shutil
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from pages import Page, figure, report
from samples import orders
from sklearn.decomposition import PCA
from sklearn.metrics import pairwise_distances
from support import DATA, FEATURES, FIVE, paths, scaled, wholesale

import elbowroom
from elbowroom.describe.profiles import in_order
from elbowroom.errors import UserError

BANDS = ["Under 15K", "15-24K", "100-124K", "250K+"]


@pytest.fixture(scope="module")
def textbook(tmp_path_factory):
    rng, table = np.random.default_rng(0), wholesale(ids=True)
    table["Income"] = [f"${milk * 7:,.2f}" if i % 9 else None for i, milk in enumerate(table.Milk)]
    table["Born"], table["Band"] = rng.integers(1940, 2000, 440), rng.choice(BANDS, 440)
    table["Responded"] = np.where(rng.random(440) < 0.2 + table.Grocery / 30_000, "yes", "no")
    table.loc[::5, "Responded"] = None
    table["Joined"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(table.Fresh // 50, "D")
    describe = ["Born", "Band", "Responded", "Channel", "Income", "Joined"]
    found = elbowroom.segment(
        table, k=5, k_max=5, transform="none", features=FEATURES, describe=describe, quiet=True
    )
    table = table.assign(segment=found.assignments.segment, value=table[FEATURES].sum(axis=1))
    return report(found, tmp_path_factory.mktemp("report")), table, found


def test_the_overview(textbook):
    page, table, found = textbook
    by = table.groupby("segment").value
    ranked = page.part("overview").rows()
    assert [int(figure(row[0])) for row in ranked] == by.mean().sort_values().index[::-1].tolist()
    top = by.mean().idxmax()
    shares = by.size()[top] / 440, by.sum()[top] / table.value.sum()
    assert f"{shares[0]:.1%} of the customers bring {shares[1]:.1%}" in page.part("finding").text
    rows = sorted(ranked)
    assert [row[0] for row in rows] == [
        f"{i} {label}" for i, label in enumerate(found.segments.label)
    ]
    assert [row[1] for row in rows] == [f"{size} {size / 440:.1%}" for size in by.size()]
    assert [row[2] for row in rows] == [f"{share:.1%}" for share in by.sum() / table.value.sum()]
    assert [figure(row[3]) for row in rows] == by.mean().round().tolist()
    trusted = [row[4] in ("High", "Good") for row in rows]
    assert (
        trusted == (found.segments.stability >= 0.75).tolist() and rows[4][4] == "Too small to tell"
    )
    share = found.segments.share[trusted].sum()
    assert f"Only {sum(trusted)} of the 5 segments, with {share:.1%}" in page.part("kind").text
    assert not re.search(
        r"(?i)\bk\b|silhouette|\bSSE\b|standardise|\.yaml", page.part("overview").text
    )


def test_cards_give_true_means_and_labels_the_true_side(textbook):
    page, table, found = textbook
    means, sides = table.groupby("segment")[FEATURES].mean(), set()
    shown = 0
    for segment, label in enumerate(found.segments.label):
        said = re.findall(
            r"(\w+): \S*?([\d,.]+) on average, against \S*?([\d,.]+)",
            page.part(f"segment-{segment}").text,
        )
        shown += len(said)
        for name, own, overall in said:
            assert (figure(own), figure(overall)) == pytest.approx(
                (means[name][segment], table[name].mean()), abs=0.51
            )
        for side, name in re.findall(r"(high|low) ([a-z ]+)", label.lower()):
            column = table["value" if name == "spend" else name.title().replace(" ", "_")]
            assert (column[table.segment == segment].mean() > column.mean()) == (side == "high")
            sides.add(side)
    assert sides == {"high", "low"} and shown


def test_typical_values_are_medians(textbook):
    page, table, _ = textbook
    for name, cells in page.part("features").by_name().items():
        medians = [*table.groupby("segment")[name].median(), table[name].median()]
        assert list(map(figure, cells)) == pytest.approx(medians, abs=0.51)


def test_profiles(textbook):
    page, table, _ = textbook
    rows = page.part("profiles").by_name()
    names = [name.split()[0].strip(":") for name in rows]
    assert set(names[:4]) >= {"Income", "Channel"}
    assert re.search("within chance in (Band and Born|Born and Band)", page.part("chance").text)
    known = table.dropna(subset="Responded").assign(yes=lambda own: own.Responded == "yes")
    for cell, (_, own) in zip(
        rows["Responded known for 352"], known.groupby("segment").yes, strict=False
    ):
        assert (
            cell.removeprefix("≈ ")
            == f"{own.mean():.1%} {own.sum()} · {own.mean() / known.yes.mean():.1f}×"
        )
    assert [cell.startswith("≈") for cell in rows["Channel: 2"][:2]] == [False, False]
    assert rows["Channel: 2"][4].startswith("≈") and "Born" not in rows
    incomes = (7 * table.Milk)[table.Income.notna()].groupby(table.segment).median()
    assert list(map(figure, rows["Income known for 391"][:4])) == pytest.approx(
        incomes[:4], abs=0.51
    )
    assert pd.Timestamp(rows["Joined"][-1]) == table.Joined.median().round("D")


@pytest.mark.parametrize(
    "levels",
    [
        ["< 5", "5-9", "10+"],
        ["Low", "Medium", "High"],
        ["1", "2", "10"],
        ["<$500", "$500-$1k", "$1k-$5k", "$10k+"],
        ["18-24", "65+", "Unknown"],
    ],
)
def test_bands_keep_their_order(levels):
    assert in_order({level: place + 1 for place, level in enumerate(levels)}) == levels


def test_few_differences_of_pure_chance_are_marked_as_real(tmp_path):
    rng = np.random.default_rng(1)
    noise = {
        f"n{j}": rng.lognormal(size=440) if j % 2 else rng.choice(list("abcd"), 440)
        for j in range(60)
    }
    table = pd.concat([wholesale()[FEATURES], pd.DataFrame(noise)], axis=1)
    found = elbowroom.segment(
        table, k=3, k_max=1, features=FEATURES, describe=list(noise), quiet=True
    )
    rows = report(found, tmp_path).part("profiles").by_name()
    real = {
        name.split(":")[0] for name, cells in rows.items() if not all("≈" in c for c in cells[:-1])
    }
    assert len(real) <= 5


def test_customers_to_review_and_why(textbook):
    page, table, _ = textbook
    rows = pd.DataFrame(scaled(table[FEATURES]), columns=FEATURES)
    centres = rows.groupby(table.segment).mean()
    own = pairwise_distances(rows, centres).min(axis=1)
    chosen = [row for row in np.argsort(-own) if own[row] > 3 * np.sqrt(np.mean(own**2))]
    listed = Page(page.part("review").markup.partition("Far from their segment: ")[2])
    assert figure(listed.text) == len(chosen) > 0
    for row, (customer, _, why) in zip(chosen[:8], listed.rows(), strict=True):
        name = (rows.loc[row] - centres.loc[table.segment[row]]).abs().idxmax()
        assert customer == table.Customer[row]
        assert why.startswith(name) and figure(why) == table[name][row]


def middles_on_the_map(page):
    marks = re.findall(r'<text x="(\d+)" y="(\d+)">(\d)</text>', page.part("map").markup)
    marks = pd.DataFrame(marks, columns=["x", "y", "segment"]).astype(int).groupby("segment")
    return np.c_[(marks.x.median() - 36) / 374, (282 - marks.y.median()) / 266]


def lines_in(picture):
    """The width of each line, by its places on the left and the right."""
    found = re.findall(r'M40 (\d+)C.*? 260 (\d+)".*?width="([\d.]+)"', picture.markup)
    return {((int(a) - 32) // 26, (int(b) - 32) // 26): float(width) for a, b, width in found}


def test_the_map_of_a_table_shows_the_centres_principal_directions(tmp_path):
    table = np.log(wholesale()[FEATURES])
    found = elbowroom.segment(table, k=4, k_max=1, transform="none", quiet=True)
    rows, segments = pd.DataFrame(scaled(table)), found.assignments.segment
    directions = PCA(2).fit(rows.groupby(segments).transform("mean"))
    ranks = pd.DataFrame(directions.transform(rows)).rank(pct=True).groupby(segments).median()
    page = report(found, tmp_path)
    assert middles_on_the_map(page) == pytest.approx(ranks.to_numpy(), abs=0.05)
    assert FEATURES[directions.components_[0].argmax()] in page.part("map").text


def test_lines_join_the_segments_that_run_into_each_other(textbook):
    page, table, _ = textbook
    rows = pd.DataFrame(scaled(table[FEATURES]))
    apart = pairwise_distances(rows, rows.groupby(table.segment).mean())
    nearest = np.sort(apart)
    pairs = apart.argsort()[nearest[:, 0] > 0.9 * nearest[:, 1], :2]
    near = Counter(map(tuple, np.sort(pairs).tolist()))
    widths = {pair: 14 * n / max(near.values()) for pair, n in near.items()}
    assert lines_in(page.part("neighbours")) == pytest.approx(widths, abs=0.06)
    assert f"{near.total() / 440:.1%} of the customers" in page.part("neighbours").text


def test_the_cards_put_the_segments_where_they_are(textbook):
    page, table, _ = textbook
    ranks = table[FEATURES].rank(pct=True).groupby(table.segment)
    for segment in range(3):
        card = page.part(f"segment-{segment}").markup
        bars = re.findall(r'"start">(\w+)<.*?"end">(.*?)<.*?d="M(\d+) 21H(\d+)" stroke', card, re.S)
        assert len(bars) == 4
        for name, typical, *ends in bars:
            own = table.segment == segment
            assert figure(typical) == pytest.approx(table[name][own].median(), abs=0.5)
            quartiles = ranks[name].quantile([0.25, 0.75])[segment].tolist()
            assert [(int(end) - 2) / 296 for end in ends] == pytest.approx(quartiles, abs=0.03)


def test_slips_are_listed_though_the_fit_caps_them(tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"Born": rng.integers(1945, 1996, 900), "Calls": rng.poisson(3, 900)})
    table["Income"] = rng.lognormal(10.5, 0.8, 900).round()
    table["Returns"] = np.where(np.arange(900) % 30, 0, 1)
    table.loc[6, "Returns"] = 99_999
    table.loc[3, "Born"], table.loc[4, "Calls"], table.loc[5, "Income"] = 1893, -1, 9_999_999
    found = elbowroom.segment(table, features=list(table), k=3, k_max=1, quiet=True)
    listed = {who: why for who, _, why in report(found, tmp_path).part("review").rows()}
    assert {who: why.partition(", where")[0] for who, why in listed.items()} == {
        "4": "Born: 1893",
        "5": "Calls: -1",
        "6": "Income: 9,999,999",
        "7": "Returns: 99,999",
    }


def test_a_filled_blank_is_no_data(tmp_path):
    table = wholesale()[FEATURES].astype(float)
    table.loc[table.Grocery.rank() > 300, "Milk"] = np.nan
    table.loc[::4, "Milk"] = wholesale().Milk
    given = {"features": FEATURES, "value": FEATURES, "missing": "median", "blank_is_zero": []}
    found = elbowroom.segment(table, k=3, k_max=1, quiet=True, **given)
    page, milk = report(found, tmp_path), table.Milk.groupby(found.assignments.segment)
    assert found.segments.mean_Milk.tolist() == pytest.approx(milk.mean().tolist())
    cells = page.part("features").by_name()[f"Milk known for {table.Milk.count()}"]
    assert list(map(figure, cells)) == pytest.approx([*milk.median(), table.Milk.median()], abs=0.5)
    means = table.groupby(found.assignments.segment).mean().sum(axis=1).sort_values()[::-1]
    assert [figure(row[3]) for row in page.part("overview").rows()] == means.round().tolist()
    assert f"The totals lack Milk for {table.Milk.isna().mean():.1%}" in page.text
    assert f"total value {table.sum().sum():,.0f}" in page.text
    assert figure(page.part("rules").text.partition("counts as")[2]) == table.Milk.median()


def test_shares_are_of_the_money_and_who_bought_nothing_has_no_average(tmp_path):
    lines = orders(count=900, customers=300)[["Customer", "Date", "Amount"]]
    lines["Aisle"] = np.where(lines.Customer.factorize()[0] % 5, "Food", "Fuel")
    reading = {"amount": "Amount", "date": "Date", "category": "Aisle", "days": 40}
    given = {"features": ["recency", "monetary"], "describe": ["Aisle", "average_order_value"]}
    found = elbowroom.segment(
        lines, id="Customer", lines=reading, k=3, k_max=1, quiet=True, **given
    )
    recent = lines[lines.Date > lines.Date.max() - pd.Timedelta(days=40)]
    buyers = recent.groupby("Customer")
    typical = {each.field.name: each.typical for each in found._run.evidence.profiles}
    fuel = recent.Amount[recent.Aisle == "Fuel"].sum() / recent.Amount.sum()
    assert typical["Fuel share"].overall == pytest.approx(fuel)
    average = (buyers.Amount.sum() / buyers.Date.nunique()).median()
    assert typical["average_order_value"].overall == pytest.approx(average)
    assert typical["average_order_value"].known == len(buyers) < len(found.assignments)


def test_there_is_one_recommendation(tmp_path):
    page = report(elbowroom.segment(wholesale(), transform="none", k=5, quiet=True), tmp_path)
    assert "transform=auto" in page.part("recommended").text
    assert "★" not in page.text and "Recommended" not in page.text


def test_titles_name_the_columns_in_labels_and_on_the_page(tmp_path):
    titles = {"detergents_paper": "Cleaning", "Fresh": "<Greens>", "Channel": "Trade"}
    found = elbowroom.segment(wholesale(), titles=titles, k=4, k_max=1, quiet=True)
    said = report(found, tmp_path).markup.partition('id="method"')[0]
    assert "cleaning" in " ".join(found.segments.label) and "mean_Fresh" in found.segments
    assert "&lt;Greens&gt;" in said and "Trade" in said
    assert not re.search("(?i)detergents|fresh|channel", said)
    with pytest.raises(UserError, match=r"data.titles.*'Frezh'|'Frezh'.*data.titles"):
        elbowroom.segment(wholesale(), titles={"Frezh": "Greens"}, quiet=True)


def test_lines_have_units_a_period_and_what_came_next(tmp_path):
    lines = orders(count=1500, customers=300)
    export = lines.drop(columns="Price").assign(Amount=lines.Amount.map("€{:.2f}".format))
    found = elbowroom.segment(export, k=3, k_max=1, quiet=True)
    page, last = report(found, tmp_path), lines.groupby("Customer").Date.max()
    assert f"1 Jan 2026 to 19 Jul 2026 · total value €{lines.Amount.sum():,.0f}" in page.text
    recency = (
        (last.max() - last).dt.days.groupby(found.assignments.set_index("id").segment).median()
    )
    for own in found.outlook.itertuples():
        card = page.part(f"segment-{own.segment}").text
        assert f"Last bought {round(recency[own.segment])} days ago" in card
        assert (
            f"Of {own.customers} customers like these 30 days earlier, {own.came_back:.1%}" in card
        )
        assert figure(card.partition("went on to spend")[2]) == pytest.approx(own.spent, rel=0.006)
    both = pd.DataFrame({"ago": last.max() - last, "spent": lines.groupby("Customer").Amount.sum()})
    ranks = both.rank(pct=True).groupby(found.assignments.set_index("id").segment).median()
    assert middles_on_the_map(page) == pytest.approx(ranks.to_numpy(), abs=0.02)
    assert page.part("reconciliation").by_name()["Counted"] == [
        "4,500",
        f"{lines.Amount.sum():,.2f}",
    ]


def test_value_is_never_guessed(tmp_path):
    table = wholesale()[FEATURES[:3]].set_axis(["Calls", "Minutes", "Megabytes"], axis=1)
    found = elbowroom.segment(table, k=2, k_max=1, quiet=True)
    assert "value" not in report(found, tmp_path).part("overview").text.lower()


def test_set_aside_a_large_k_and_a_rising_curve(tmp_path):
    found = elbowroom.segment(wholesale(), k=12, k_max=3, set_aside=0.05, n_init=1, quiet=True)
    page = report(found, tmp_path).part("choice")
    assert "of the 418 customers in the fit" in page.text
    assert [row[0] for row in page.rows()] == ["1", "2", "3", "12"]
    settings = {"method": "lloyd", "init": "random", "n_init": 1, "transform": "none"}
    page = report(elbowroom.segment(wholesale(), **settings, quiet=True), tmp_path).part("choice")
    sse = [figure(row[1]) for row in page.rows()]
    assert f"rises at k = {np.flatnonzero(np.diff(sse) > 0)[0] + 2}" in page.text
    assert page.text.count("dvc exp run") <= 1


def test_after_a_refresh_those_who_left_are_not_kept(project):
    shutil.copytree(DATA / "format-1", paths.baseline)
    table = wholesale(ids=True)
    before = project.use(table, id="Customer").set(elbow={"k_max": 1}).run().assignments().segment
    gone = before.index[before == 0][:100]
    project.use(table[~table.Customer.isin(gone)]).run(*FIVE, "advise", "evaluate", "report")
    page, after = Page(paths.report.read_text("utf-8")), project.assignments().segment
    moved = (after != before[after.index]).mean()
    assert (
        f"0 came and 100 left; of the 340 who were there both times, {moved:.1%}"
        in page.part("change").text
    )
    kept = ((after == 0) & (before[after.index] == 0)).sum()
    assert page.part("changes").by_name()["0 Cafés"] == [
        "269",
        str((after == 0).sum()),
        f"{kept / 269:.1%}",
    ]
    flows = page.part("flows").by_name()["Cafés"]
    assert (flows[0], flows[-1]) == (f"{kept} {kept / 269:.1%}", f"100 {100 / 269:.1%}")
    widths = lines_in(page.part("flow-picture"))
    assert widths[0, 5] / widths[0, 0] == pytest.approx(100 / kept, abs=0.01)
    project.set(data={"id": None}).run(*FIVE, "advise", "evaluate", "report")
    assert 'id="flows"' not in paths.report.read_text("utf-8")


def test_features_read_as_profiles_do(textbook, tmp_path):
    table = textbook[1][["Responded", "Band", "Joined"]]
    found = elbowroom.segment(table, k=2, k_max=1, features=list(table), quiet=True)
    rows = {row[0]: row[-1] for row in report(found, tmp_path).part("features").rows()}
    [rate] = [cell for name, cell in rows.items() if name.startswith("Responded: yes")]
    assert rate.startswith(f"{(table.Responded.dropna() == 'yes').mean():.1%}")
    assert [name[6:] for name in rows if name.startswith("Band: ")] == BANDS
    assert abs(pd.Timestamp(rows["Joined"]) - table.Joined.median()).days <= 1
