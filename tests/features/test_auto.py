"""`transform: auto`, every kind of feature, the recommended k and the draft labels."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import EVERY_KIND, answers_in_words, orders, survey
from sklearn.metrics import adjusted_rand_score
from support import FEATURES, FIVE, OUTSIDE, needs_outside_files, paths, spenders, wholesale

import elbowroom
from benchmarks import planted
from elbowroom.errors import UserError
from elbowroom.features import shaping

QUICK = {"k_max": 4, "n_init": 2, "quiet": True}
ZEROS = np.random.default_rng(1).random(1500)


@pytest.mark.parametrize(("seed", "family"), [(0, "lognormal"), (1, "gamma"), (2, "lognormal")])
def test_planted_groups_among_whales(seed, family):
    table, truth = planted.skewed(seed, 1200, family, 0.3)
    found = elbowroom.segment(table, n_init=2, k_max=8, quiet=True)
    assert (found.k, found.structure) == (truth.max() + 1, "natural")
    assert adjusted_rand_score(truth, found.assignments.segment) > 0.95


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: rng.uniform(size=(900, 2)),
        lambda rng: rng.normal(size=(900, 3)),
        lambda rng: rng.lognormal(size=(900, 2)) - 1,
        lambda rng: rng.integers(1, 6, (900, 2)),
        lambda rng: rng.choice(["yes", "no"], (900, 2)),
        lambda rng: np.c_[rng.poisson(0.7, (2000, 2)), rng.lognormal(4, 0.6, 2000)],
        lambda rng: np.c_[rng.uniform(18, 80, 1500), rng.lognormal(4, 1, 1500) * (ZEROS > 0.3)],
        lambda rng: planted.noise(101, 2000, "amounts with zeros").to_numpy(),
        lambda rng: planted.noise(101, 2000, "buyers in a window").to_numpy(),
    ],
    ids="uniform normal gains ratings answers counts zeros amounts window".split(),
)
def test_noise_is_never_natural(draw):
    table = pd.DataFrame(draw(np.random.default_rng(0))).add_prefix("q")
    assert elbowroom.segment(table, **QUICK).structure != "natural"


@given(
    st.lists(st.floats(-1e6, 1e9).map(lambda value: round(value, 2)), min_size=3, max_size=60),
    st.sampled_from([2.0**-20, 128.0]),
)
def test_shaping_keeps_the_order_and_ignores_the_unit(values, unit):
    ordered = np.sort(values)
    [shaped], [other] = (
        shaping.shaped("", v, None).columns(v, None) for v in (ordered, ordered * unit)
    )
    assert (np.diff(shaped) >= 0).all() and (np.ptp(shaped) > 0) == (np.ptp(ordered) > 0)
    assert (other == shaped).all() or (other == shaped * unit).all()


@pytest.mark.parametrize("rows", [900, 60_000])
def test_cents_give_the_same_segments_as_euros(rows):
    table = spenders(rows)
    euros = elbowroom.segment(table, **QUICK)
    cents = elbowroom.segment(table.assign(Milk=(table.Milk * 100).round()), **QUICK)
    assert cents.assignments.equals(euros.assignments)
    assert cents.segments.stability.equals(euros.segments.stability)


def test_the_order_of_the_features_changes_no_stability():
    found = [elbowroom.segment(wholesale(), features=FEATURES[::step], **QUICK) for step in (1, -1)]
    assert found[0].segments.stability.equals(found[1].segments.stability)


def test_the_order_of_the_features_decides_no_near_tie():
    table = pd.DataFrame(np.random.default_rng(2).normal(size=(6000, 3)), columns=list("abc"))
    one, other = (
        elbowroom.segment(table, k=7, features=list(order), k_max=1, quiet=True)
        for order in ("abc", "cab")
    )
    assert one.assignments.equals(other.assignments)
    assert one.segments.equals(other.segments[one.segments.columns])


def test_something_rare_takes_no_segment():
    table = wholesale().assign(Claims=np.where(np.arange(440) < 4, 5000, 0))
    found = elbowroom.segment(table, k=4, features=[*FEATURES[:2], "Claims"], **QUICK)
    assert found.segments.share.min() > 0.1


@pytest.fixture
def surveyed(project):
    project.use(survey()[0], id="Customer", features=EVERY_KIND, describe=[])
    return project.set(k=3, elbow={"k_max": 3}, standardise={"transform": "auto"})


def test_every_kind_of_feature_in_the_users_words(surveyed):
    table, group = survey()
    segments = surveyed.run(*FIVE, "advise", "evaluate", "report").assignments().segment.to_numpy()
    assert adjusted_rand_score(group, segments) > 0.97
    found, by = pd.read_csv(paths.segments), table.groupby(segments)
    assert found.mean_Plan.tolist() == by.Plan.agg(lambda own: own.mode()[0]).tolist()
    assert found.mean_Newsletter.tolist() == pytest.approx(
        (table.Newsletter == "Yes").groupby(segments).mean()
    )
    before = (table.last_order_date.max() - table.last_order_date).dt.days
    assert found.mean_last_order_date.tolist() == pytest.approx(before.groupby(segments).mean())
    assert re.search("Plan is|days ago", paths.report.read_text("utf-8"))
    # Each feature has the variance of one number.
    assert surveyed.json("elbow")["sse"]["k1"] == pytest.approx(4 * len(table), rel=1e-5)


def test_the_same_bytes_for_any_row_order_and_threads(surveyed, monkeypatch):
    before = surveyed.run(*FIVE, "advise", "evaluate").results()
    monkeypatch.setenv("ELBOWROOM_THREADS", "3")
    surveyed.use(survey()[0].sample(frac=1, random_state=0))
    assert surveyed.run(*FIVE, "advise", "evaluate").results() == before


def test_scoring_other_spellings_unseen_levels_and_a_changed_mix():
    table = survey()[0]
    found = elbowroom.segment(table, features=EVERY_KIND, **QUICK)
    spelled = table.assign(Plan=table.Plan.str.upper(), Newsletter=table.Newsletter == "Yes")
    assert found.score(spelled).equals(found.score(table))
    unseen = table[:1].assign(Plan="Gold")
    assert found.score(unseen).equals(found.score(table[:1]))  # whose plan is rare
    with pytest.warns(UserWarning, match="'Plan': the share of 'Pro' has changed"):
        found.score(table.assign(Plan="Pro"))


def test_a_survey_of_only_answers():
    rng = np.random.default_rng(0)
    group = rng.integers(3, size=500)
    likes = np.eye(3).repeat(4, axis=1)[group] * 0.9 + 0.05
    table = pd.DataFrame(np.where(rng.random(likes.shape) < likes, "Ja", "Nein")).add_prefix(
        "Frage "
    )
    found = elbowroom.segment(table, **QUICK)
    assert (
        found.structure == "natural"
        and adjusted_rand_score(group, found.assignments.segment) > 0.95
    )


def test_exceptions_for_single_features(project):
    columns = {"milk": {"transform": "log1p", "weight": 2}, "Region": {"kind": "category"}}
    project.set(data={"features": ["Milk", "Fresh", "Region"]}, standardise={"columns": columns})
    found, table = project.run("load", "standardise").standardised(), wholesale()
    logs = np.log1p(table.Milk)
    assert found[:, 0] == pytest.approx(2 * (logs - logs.mean()) / logs.std(ddof=0))
    assert found.shape[1] == 5 and found[:, 2:].var(axis=0).sum() == pytest.approx(1)
    with pytest.raises(UserError, match="no column 'Cream'.*standardise.columns"):
        project.set(standardise={"columns": {"Cream": {"weight": 2}}}).run()


def test_a_pin_keeps_the_shaping(repository, capsys):
    repository.set(k=2, elbow={"k_max": 1}, standardise={"transform": "auto"})
    repository.shell("dvc", "repro", "fit")
    repository.shell("elbowroom", "pin")
    even = wholesale().assign(Milk=np.arange(440) * 20)
    repository.use(even).run("load", "standardise")
    assert "As they are" not in capsys.readouterr().out
    for file in paths.baseline.glob("*.[jd]*"):
        file.unlink()
    repository.run("standardise")
    assert "As they are, with extremes capped: 'Milk'" in capsys.readouterr().out


def test_nothing_counts_twice_and_impossible_values_are_named(project):
    table = wholesale(ids=True).drop(columns=["Channel", "Region"])
    table = table.assign(Tax=(table.Milk * 0.05).round(2), Chilled=table.Fresh + table.Frozen)
    table["Year_Birth"] = np.where(table.index == 7, 1893, 1950 + table.index * 7 % 50)
    project.adopt(table.assign(Total=table[FEATURES].sum(axis=1)))
    assert project.data.features == [*FEATURES, "Year_Birth"]
    assert "'Year_Birth' has 1893 in 1 row" in str(project.proposal)


def test_the_examples_remedy_gives_what_it_promises(project, capsys):
    project.set(elbow={"k_max": 5}).run(*FIVE, "advise", "evaluate", "report")
    said = capsys.readouterr().out
    promised = re.search(r"of (\d+)% to (\d+)%.* stability of ([\d.]+)", said).groups()
    settings = dict(
        word.split("=") for word in shlex.split(said.split("dvc exp run")[1]) if "=" in word
    )
    project.set(k=int(settings["k"]), standardise={"transform": settings["standardise.transform"]})
    shares = project.run(*FIVE, "advise", "evaluate", "report").csv("segments").share * 100
    stability = project.json("quality")["least_stability"]
    assert promised == (f"{shares.min():.0f}", f"{shares.max():.0f}", f"{stability:.3f}"[:-1])
    assert stability >= 0.75 and "dvc exp run" not in capsys.readouterr().out


@settings(max_examples=8)
@given(st.integers(0, 99), st.integers(1, 4), st.integers(2, 9))
def test_labels_are_distinct_and_true(seed, width, k):
    table = spenders(300, seed)[FEATURES[:width]]
    found = elbowroom.segment(table, k=k, value=[], **QUICK | {"k_max": 1}).segments
    assert found.label.is_unique and found.label.str.len().max() < 70
    for segment in found.itertuples():
        for side, name in re.findall(r"(high|low) (\w+)", segment.label.lower()):
            above = getattr(segment, f"mean_{name.title()}") > table[name.title()].mean()
            assert above == (side == "high")


def test_lines_are_labelled_in_plain_words():
    lines = orders(count=900, customers=150)
    gone = (lines.Customer < "K050") & (lines.Date > "2026-02-15")
    labels = " ".join(elbowroom.segment(lines[~gone], k=3, **QUICK).segments.label).lower()
    assert "lapsed" in labels and "high recency" not in labels


@needs_outside_files
@pytest.mark.parametrize("name", ["wholesale_notes.csv", "marketing_data_dollars.csv"])
def test_real_files_give_usable_segments(name):
    found = elbowroom.segment(OUTSIDE / "files" / name, quiet=True).segments
    assert (
        len(found) >= 3 and found.stability.min() >= 0.75 and found.share.between(0.03, 0.6).all()
    )


def test_answers_in_words_are_ratings():
    ratings, words = answers_in_words()
    one, other = (elbowroom.segment(t, transform="none", **QUICK) for t in (ratings, words))
    assert other.k == 3 and one.assignments.equals(other.assignments)
    for segment, label in enumerate(other.segments.label):
        question, answer = label.split(", ")[0].split(": ")
        own = ratings[question][other.assignments.segment == segment]
        assert set(words[question][ratings[question] == own.median()]) == {answer}


def test_refunds_with_a_minus_are_large_where_they_are_lowest():
    refunds = -np.r_[np.arange(200) % 7, 300 + np.arange(100)] - 0.5
    found = elbowroom.segment(pd.DataFrame({"refunds_eur": refunds}), k=2, **QUICK)
    assert found.segments.label.tolist() == ["Small refunds", "Large refunds"]


def test_a_rounded_total_is_no_feature_and_scores_are_no_money():
    rng = np.random.default_rng(0)
    parts = pd.DataFrame(rng.lognormal(5, 0.8, (300, 3)).round(2), columns=list("abc"))
    found = elbowroom.segment(parts.assign(d=parts.sum(axis=1).round()), **QUICK).params["data"]
    assert found["features"] == found["value"] == list("abc")
    scores = pd.DataFrame(rng.normal(50, 9, (300, 3)).round(1), columns=list("abc"))
    assert elbowroom.segment(scores + [0, 0.5, 1], **QUICK).params["data"]["value"] == []


def test_a_cut_through_one_even_crowd_is_no_natural_group():
    rng = np.random.default_rng(0)
    crowd = np.c_[rng.uniform(0, 10, 2000), rng.normal(0, 0.3, 2000)]
    table = pd.DataFrame(np.r_[crowd, rng.normal([5, 9], 0.3, (1000, 2))], columns=["a", "b"])
    found = elbowroom.segment(table, features=["a", "b"], **QUICK)
    assert (found.k, found.structure) == (2, "natural")
