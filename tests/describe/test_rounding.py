"""What the means in git give away."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from support import FEATURES, paths, spenders, wholesale

from elbowroom.describe.means import step_for

ROUND_STEPS = np.array([digit * 10.0**power for power in range(-6, 9) for digit in (1, 2, 5)])


def run(project, table, k=3, **data):
    project.use(table, **data).set(k=k, elbow={"k_max": 1}).run()
    return project.csv("segments"), pd.read_csv(paths.segments)


def means(segments):
    return segments.filter(like="mean_").to_numpy()


def totals(segments):
    return np.nansum(means(segments) * segments[["size"]].to_numpy(), axis=0)


def test_subtracting_two_runs_does_not_give_a_new_customer(project):
    table = spenders(401)
    newcomer = table[FEATURES].iloc[-1].to_numpy()
    (before, exact_before), (after, exact_after) = run(project, table[:-1]), run(project, table)
    assert totals(exact_after) - totals(exact_before) == pytest.approx(newcomer, abs=0.005)
    assert (abs(totals(after) - totals(before) - newcomer) > 1).all()


def test_subtracting_two_values_of_k_does_not_give_a_hidden_customer(project):
    (whole, exact_whole), (parts, exact_parts) = (run(project, wholesale(), k) for k in (1, 5))
    hidden = means(exact_parts)[4]
    assert parts["size"][4] == 1 and np.isnan(means(parts)[4]).all()
    assert totals(exact_whole) - totals(exact_parts[:4]) == pytest.approx(hidden, abs=0.005)
    assert (abs(totals(whole) - totals(parts) - hidden) > 100).all()


def test_means_are_rounded_to_the_first_round_step_from_their_standard_error(project):
    table = spenders(600)
    in_git, exact = run(project, table)
    groups = table[FEATURES].groupby(project.assignments().segment.to_numpy())
    steps = ROUND_STEPS[np.searchsorted(ROUND_STEPS, groups.sem())]
    assert means(in_git) == pytest.approx((groups.mean().to_numpy() / steps).round() * steps)
    assert means(exact) == pytest.approx(groups.mean().to_numpy(), rel=1e-14)
    assert list(exact) == list(in_git) and exact.iloc[:, :4].equals(in_git.iloc[:, :4])


@pytest.mark.parametrize("last", [1234.56, 1234.57])
def test_a_value_that_a_segment_shares_is_blurred_too(project, last):
    table = pd.DataFrame({"fee": [0] * 30 + [1234.56] * 9 + [last]})
    in_git, _ = run(project, table, 2, features=["fee"], describe=[])
    assert in_git.mean_fee.tolist() == [0, 1240]


def test_a_far_outlier_does_not_wipe_out_the_other_means(project):
    table = pd.DataFrame({"a": [*range(100, 200), 1e15]})
    assert run(project, table, 2, features=["a"], describe=[])[0].mean_a[0] == 150


@pytest.mark.parametrize(("unit", "offset"), [(1e-200, 0), (1e90, 0), (-1, 0), (1, 1e12)])
def test_unit_and_offset_have_no_say(project, unit, offset):
    table = pd.DataFrame({"a": np.arange(102, 202) * unit + offset})
    in_git, _ = run(project, table, 1, features=["a"], describe=[])
    assert (in_git.mean_a[0] - offset) / unit == pytest.approx(150)  # from 151.5 ± 2.9


def test_steps_at_the_borders():
    errors = [Fraction(error) for error in ("0.01", "0.0101", "1", "2", "2.1", "5.1", "1e30")]
    assert [float(step_for(error**2)) for error in errors] == [0.01, 0.02, 1, 2, 5, 10, 1e30]


def test_the_public_example_keeps_its_exact_means(project):
    project.set(elbow={"k_max": 1}).run()
    assert (paths.metrics / "segments.csv").read_bytes() == paths.segments.read_bytes()
    assert project.csv("segments").mean_Fresh[4] == 36_847
