"""The segments' pictures: centres, the principal plane, and box plots."""

from typing import Any

import numpy as np
from markupsafe import Markup
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator

from elbowroom.display import number, percent
from elbowroom.report.canvas import GREY, panels, short, svg
from elbowroom.report.facts import Facts
from elbowroom.report.sentences import TINY

MOST_FEATURES = 50
MOST_MARKS = 1250  # bars or boxes, so that the page stays small


def shown(facts: Facts) -> list[int]:
    return facts.telling(min(MOST_FEATURES, MOST_MARKS // len(facts.segments)))


def _margin(labels: list[str]) -> float:
    return 0.25 + 0.075 * max(
        len(label) + sum(ord(sign) > 0x2E80 for sign in label) for label in labels
    )


def centres(facts: Facts) -> list[Markup]:
    """On one scale, which a tiny segment may overrun: its bars are cut and show their value."""
    features, segments = shown(facts), facts.segments
    values, names = (
        np.array(facts.model.centres)[:, features],
        [short(facts.name(j)) for j in features],
    )
    sizable = values[[s.place for s in segments if s.share >= 0.01] or slice(None)]
    low, high = min(-0.5, 1.1 * values.min()), max(0.5, 1.1 * sizable.max())
    across, rows, pictures = min(5, len(segments)), np.arange(len(features)), []
    for start in range(0, len(segments), across):
        figure, axes = panels(
            across, 1.0 + (0.24 if len(rows) < 20 else 0.16) * len(rows), _margin(names), top=0.5
        )
        for ax in axes[len(segments) - start :]:
            ax.remove()
        for ax, segment in zip(axes, segments[start:], strict=False):
            centre = values[segment.place]
            heading = segment.title if segment.name else f"Segment {segment.number}"
            thickness = 11 if len(rows) < 20 else 8
            ends = np.c_[0 * centre, centre.clip(low, high), np.full(len(rows), np.nan)]
            ax.plot(
                ends.ravel(),
                rows.repeat(3),
                color=segment.colour,
                linewidth=thickness,
                solid_capstyle="butt",
            )
            for row in np.flatnonzero(centre > high):
                ax.text(
                    high,
                    row,
                    f" {centre[row]:+.1f} ",
                    ha="right",
                    va="center",
                    size=7,
                    color="white",
                    weight="bold",
                )
            ax.axvline(0, color=GREY, linewidth=0.8)
            ax.set(
                xlim=(low, high),
                ylim=(len(rows) - 0.4, -0.6),
                title=f"{short(heading, 17)}\n{percent(segment.share)} of all",
            )
            ax.set_yticks(*((rows, names) if ax is axes[0] else ([],)))
            ax.xaxis.set_major_locator(MaxNLocator(4))
            ax.grid(axis="x")
        pictures.append(svg(figure))
    return pictures


def _axis_label(facts: Facts, component: int) -> str:
    return f"Component {component + 1} ({facts.evidence.plane.explained[component]:.0%})"


def plane(facts: Facts) -> Markup:
    """Where a few far customers squeeze the rest into a corner, a second panel looks closer."""
    view = facts.evidence.plane
    points, places, middles = map(np.array, (view.points, view.places, view.centres))
    inner = np.quantile(points, [0.01, 0.97], axis=0).round(3)
    closer = bool(
        (np.ptp(points, axis=0) > 2.5 * np.ptp(inner, axis=0)).any() and np.ptp(inner, axis=0).all()
    )
    figure, axes = panels(1 + closer, 5.0, 0.75, gap=0.15)
    for ax in axes:
        near = ax is not axes[0]
        inside = ((points >= inner[0]) & (points <= inner[1])).all(axis=1) | (not near)
        for segment in sorted(facts.segments, key=lambda segment: -segment.size):
            x, y = points[inside & (places == segment.place)].T
            size = 6 if segment.size < 20 else 4 if len(points) < 1000 else 3
            ax.plot(
                x,
                y,
                segment.marker,
                color=segment.colour,
                markersize=size,
                markeredgewidth=0,
                alpha=0.75,
            )
            box = {"boxstyle": "round,pad=0.2", "facecolor": "white", "edgecolor": segment.colour}
            # Beside a tiny segment's centre, which would otherwise hide its customers.
            ax.annotate(
                str(segment.number),
                middles[segment.place],
                (10 * (segment.size < TINY), 0),
                textcoords="offset points",
                ha="center",
                va="center",
                weight="bold",
                bbox=box,
            )
        ax.set_xlabel(_axis_label(facts, 0))
        if near:
            ax.set(xlim=inner[:, 0], ylim=inner[:, 1], title="The crowded part, closer")
    axes[0].set(
        ylabel=_axis_label(facts, 1),
        title="All customers"
        if len(points) == facts.customers.rows
        else f"{len(points):,} of the customers",
    )
    return svg(figure)


def _scale(ax: Any, quantiles: Any) -> None:
    """Logarithmic where the boxes would otherwise be slivers."""
    low, high, usual = quantiles.min(), quantiles.max(), quantiles[:, 3][quantiles[:, 3] > 0]
    if low >= 0 and usual.size and high > 15 * usual.min():
        floor = max(quantiles[quantiles > 0].min(), usual.min() / 100)
        powers = np.arange(np.floor(np.log10(floor)), np.log10(high) + 1e-9).tolist()
        ticks = [10.0**power for power in powers][:: -(-len(powers) // 4) * -1]
        ax.set_xscale("symlog", linthresh=10.0 ** powers[0], linscale=0.4)
        ax.set(xlim=(low * 0.8, high * 1.2))
        ax.set_xticks([tick for tick in ticks if tick >= low * 0.8] + [0] * int(low == 0))
        ax.xaxis.set_minor_locator(NullLocator())
        ax.set_xlabel("log scale", color=GREY, size=8, labelpad=1)
    else:
        ax.xaxis.set_major_locator(MaxNLocator(3))
    ax.xaxis.set_major_formatter(FuncFormatter(lambda value, _: number(float(value))))


def boxes(facts: Facts) -> list[Markup]:
    segments = [segment for segment in facts.segments if facts.evidence.boxes[segment.place]]
    every = np.array([facts.evidence.boxes[segment.place] for segment in segments])
    features, names, pictures = shown(facts), [short(segment.title, 22) for segment in segments], []
    step = 0.26 if len(segments) < 12 else 0.15
    for start in range(0, len(features), 3):
        figure, axes = panels(3, 0.85 + step * len(segments), _margin(names), gap=0.15)
        for ax in axes[len(features) - start :]:
            ax.remove()
        for ax, j in zip(axes, features[start:], strict=False):
            quantiles, rows = every[:, facts.model.encoder.owners[j]], np.arange(len(segments))
            colours = [segment.colour for segment in segments]
            medians = [segment.medians[facts.model.encoder.owners[j]] for segment in segments]
            ax.hlines(rows, quantiles[:, 0], quantiles[:, 4], colours, linewidth=1)
            ax.hlines(rows, quantiles[:, 1], quantiles[:, 3], colours, linewidth=42 * step)
            ax.plot(medians, rows, "|", color="black", markersize=42 * step, markeredgewidth=1.4)
            ax.set(ylim=(len(rows) - 0.4, -0.6), title=short(facts.name(j), 34))
            ax.set_yticks(*((rows, names) if ax is axes[0] else ([],)))
            ax.grid(axis="x")
            _scale(ax, quantiles)
        pictures.append(svg(figure))
    return pictures
