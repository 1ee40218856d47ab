"""The pictures behind the choice of k."""

import numpy as np
from markupsafe import Markup
from matplotlib.collections import PolyCollection
from matplotlib.ticker import FuncFormatter, MaxNLocator

from elbowroom.arrays import Array
from elbowroom.display import number
from elbowroom.report.canvas import GREY, panels, svg
from elbowroom.report.facts import Facts

INK = "#1d2939"
MOST_STEPS = 12
GAPS = 0.25  # of the height, shared among the gaps between a column's clusters


def curves(facts: Facts) -> Markup:
    k, *series = np.array(
        [
            [q.k, q.sse, q.silhouette, q.least_stability, min(q.sizes)]
            for q in facts.run.advice.by_k
        ],
        float,
    ).T
    figure, axes = panels(4, 2.6, 0.85, gap=0.42)
    titles = "SSE (the elbow)", "Silhouette", "Least stability", "Smallest segment"
    for ax, values, title in zip(axes, series, titles, strict=True):
        ax.plot(
            k[k > (ax is not axes[0])],
            values[k > (ax is not axes[0])],
            "o-",
            color=INK,
            markersize=3,
            linewidth=1.2,
        )
        ax.axvline(len(facts.segments), color=GREY, linestyle=":")
        ax.set(title=title, xlabel="k")
        ax.set_ylim(bottom=min(0, *np.nan_to_num(values)))
        ax.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        ax.yaxis.set_major_locator(MaxNLocator(4))
        ax.yaxis.set_major_formatter(FuncFormatter(lambda value, _: number(float(value))))
        ax.grid(axis="y")
    axes[2].axhspan(0.75, 1.05, color="#e7eaf0")
    axes[2].set_ylim(0, 1.05)
    return svg(figure)


def _tops(shares: Array, order: Array) -> Array:
    """Where each cluster begins when they are stacked in this order."""
    gap = GAPS / max(len(order) - 1, 1)
    tops = np.empty(len(order))
    tops[order] = shares[order].cumsum() - shares[order] + gap * np.arange(len(order))
    return tops + GAPS / 2 * (len(order) == 1)


def splits(facts: Facts) -> Markup:
    """Customers flowing from each k's clusters into the next k's."""
    figure, [ax] = panels(1, 3.8, 0.3, top=0.1)
    along = np.linspace(0, 1, 9)
    bend = along * along * (3 - 2 * along)
    shares, tops, ribbons = np.ones(1), _tops(np.ones(1), np.arange(1)), []
    columns = [(shares, tops)]
    for k, flows in enumerate(map(np.array, facts.evidence.splits[: MOST_STEPS - 1]), 1):
        sizes = flows.sum(axis=0)
        order = np.argsort(((tops + shares / 2) @ flows / (sizes + 1e-12)).round(9), kind="stable")
        columns.append((sizes, _tops(sizes, order)))
        leaving, arriving = tops.copy(), columns[-1][1].copy()
        for a in np.argsort(tops):
            for b in order[flows[a, order] > 0]:
                x, y = k + along, leaving[a] + (arriving[b] - leaving[a]) * bend
                ribbons.append(np.r_[np.c_[x, y], np.c_[x, y + flows[a, b]][::-1]])
                leaving[a] += flows[a, b]
                arriving[b] += flows[a, b]
        shares, tops = columns[-1]
    ax.add_collection(PolyCollection(ribbons, facecolor="#98a2b3", alpha=0.4, linewidth=0))
    for k, (shares, tops) in enumerate(columns, 1):
        chosen = k == len(facts.segments)
        colours = [facts.by_place[place].colour for place in range(k)] if chosen else GREY
        ax.vlines(
            [k] * k, tops, tops + np.maximum(shares, 0.008), colours, linewidth=14 if chosen else 6
        )
    ax.set(xticks=range(1, len(columns) + 1), yticks=[], xlabel="k", ylim=(1.03 + GAPS, -0.02))
    ax.spines["left"].set_visible(False)
    return svg(figure)
