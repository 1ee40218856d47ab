"""The verdict and the segments' descriptions, in plain words."""

from collections.abc import Iterator

from elbowroom.config import Config
from elbowroom.display import number, percent
from elbowroom.errors import counted, listed
from elbowroom.report.facts import Facts, Segment
from elbowroom.report.run import Fit

TINY = 5  # customers
NOTABLE = 0.35  # deviations from the mean
STABLE = 0.75


def _segments(chosen: list[Segment], one: str, several: str) -> str:
    names = listed([segment.title for segment in chosen])
    return f"Segment {names} {one}" if len(chosen) == 1 else f"Segments {names} {several}"


def describe(segment: Segment, facts: Facts) -> str:
    """What sets a segment apart: the features on which its centre is farthest from the mean."""
    if not segment.size:
        return "No customers."
    scaling, centre = facts.model.encoder, facts.model.centres[segment.place]
    notable = [
        j
        for j in sorted(range(len(centre)), key=lambda j: -abs(centre[j]))
        if abs(centre[j]) >= NOTABLE
    ]

    def feature(j: int) -> str:
        mean, overall = segment.means[scaling.owners[j]] or 0, facts.means[scaling.owners[j]]
        if scaling.owners[j] in scaling.shared:
            usual = scaling.ruler.mean[j]
            own = max(0, usual + centre[j] * scaling.ruler.deviation[j])
            return f"{facts.name(j)} ({percent(own)} against {percent(usual)})"
        if overall > 0 and mean >= 0 and not 0.8 < mean / overall < 1.25:
            return f"{facts.name(j)} ({mean / overall:,.{2 if mean < overall else 1}f}×)"
        return f"{facts.name(j)} ({number(mean)} against {number(overall)})"

    of = " share of" if scaling.shared else ""
    sides = {
        "High": [j for j in notable[:4] if centre[j] > 0],
        "Low": [j for j in notable[:4] if centre[j] < 0],
    }
    words = [
        f"{side}{of} {listed([feature(j) for j in found])}."
        for side, found in sides.items()
        if found
    ]
    return " ".join(words) or "Near the average in every feature."


def verdict(facts: Facts, fit: Fit) -> list[str]:
    segments, evidence = facts.segments, facts.evidence
    said = [
        f"{counted(facts.customers.rows, 'customer')} fall into "
        f"{counted(len(segments), 'segment')}, "
        f"which account for {percent(max(fit.explained, 0))} of the differences between them."
    ]
    if len(segments) > 1:
        stable = [segment for segment in segments if (segment.stability or 0) >= STABLE]
        if len(stable) == len(segments):
            said.append(
                "Every segment comes back when the customers are resampled, so they can be "
                "relied on."
            )
        elif stable:
            share = percent(sum(segment.share for segment in stable))
            said.append(
                f"{_segments(stable, 'is', 'are')} stable enough to act on: {share} of customers."
            )
        else:
            said.append("No segment is stable enough to act on yet.")
        if evidence.rule_accuracy is not None:
            said.append(
                f"The simple rules below place {percent(evidence.rule_accuracy)} of new "
                "customers in the right segment."
            )
    return said


def _against_outliers(facts: Facts, params: Config) -> str:
    aside = (
        "Raise standardise.set_aside"
        if params.standardise.set_aside
        else "Set standardise.set_aside to 0.05"
    )
    can_log = params.standardise.transform == "none" and not facts.evidence.negative
    other = "set standardise.transform to log1p" if can_log else "lower k"
    return f"{aside} to treat the most extreme customers as key accounts, or {other}."


def warnings(
    facts: Facts, params: Config, fit: Fit, suggested: int | None
) -> Iterator[tuple[str, str]]:
    """Each trouble, with its remedy."""
    segments, silhouette = facts.segments, facts.evidence.quality.silhouette
    for notice in facts.customers.notices:
        if notice.kind == "warning":
            yield notice.text, notice.remedy
    if not fit.best.converged:
        yield "The search stopped before it converged.", "Raise search.max_iter."
    if single := [segment for segment in segments if segment.size == 1]:
        yield (
            _segments(single, "is a single customer.", "are each a single customer."),
            _against_outliers(facts, params),
        )
    if tiny := [segment for segment in segments if segment.size != 1 and segment.size < TINY]:
        yield (
            f"{_segments(tiny, 'has', 'have')} fewer than {TINY} customers.",
            _against_outliers(facts, params),
        )
    if len(segments) > 2 and (huge := [segment for segment in segments if segment.share > 0.8]):
        yield (
            f"{_segments(huge, 'holds', '')} {percent(huge[0].share)} of all customers.",
            _against_outliers(facts, params),
        )
    for words in "not to be trusted", "doubtful":
        if shaky := [segment for segment in segments if segment.verdict == words]:
            trouble = (
                f"{_segments(shaky, 'is', 'are')} {words}: resampling the customers regroups "
                f"{'it' if len(shaky) == 1 else 'them'}."
            )
            yield (
                trouble,
                "Build no campaign on that alone; look for a steadier k under “Why this k”.",
            )
    if silhouette is not None and silhouette < 0.25 and len(single) < len(segments) / 2:
        trouble = (
            f"The segments overlap (silhouette {silhouette:.2f}): they are slices of one crowd."
        )
        yield (
            trouble,
            "Treat the borders as conventions, or choose fewer and more telling features.",
        )
    if suggested and suggested != params.k:
        yield (
            f"The elbow curve bends at k = {suggested}, not at {params.k}.",
            f"Try dvc exp run -S k={suggested}.",
        )
    for j, name in enumerate(facts.features):
        if j not in facts.model.encoder.owners:
            yield (
                f"{name} is constant and has no effect.",
                "Check the input, or leave it out of data.features.",
            )


def components(facts: Facts) -> Iterator[str]:
    """What each principal component is mostly made of."""
    for number_, loadings in enumerate(facts.evidence.plane.loadings, 1):
        ranked = sorted(range(len(loadings)), key=lambda j: -abs(loadings[j]))
        main = [j for j in ranked[:3] if abs(loadings[j]) > 0.6 * abs(loadings[ranked[0]])]
        if names := [f"{'less' if loadings[j] < 0 else 'more'} {facts.name(j)}" for j in main]:
            yield f"Component {number_} means {listed(names)}."
