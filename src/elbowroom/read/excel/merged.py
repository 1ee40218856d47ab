"""A sheet's merged cells, which store their value in the first cell only."""

LOWEST_HEADER = 20  # merged cells further down are data

Corner = tuple[int, int]  # row and column, from 0
Merge = tuple[Corner, Corner]


def join_header(rows: list[list[str]], merges: list[Merge]) -> None:
    """Turn a header of two rows, such as Spend over 2024 and 2025, into one: the lower."""
    limit = min(LOWEST_HEADER, len(rows) - 1)
    for top in sorted({first[0] for first, _ in merges if first[0] < limit}):
        starting = [(first, last) for first, last in merges if first[0] == top]
        # A title is merged too, but stands alone in its row.
        if len(starting) < 2 or all(first[1] == last[1] for first, last in starting):
            continue
        upper = rows[top]
        for first, last in starting:
            for column in range(first[1], min(last[1] + 1, len(upper))):
                upper[column] = upper[first[1]]
        rows[top + 1] = [f"{a} {b}".strip() for a, b in zip(upper, rows[top + 1], strict=True)]
        rows[top] = [""] * len(upper)
        return


def continued(merges: list[Merge], below: int, end: int) -> dict[int, list[int]]:
    """Give for each column the rows from `below` to `end` that continue the cell above them."""
    found: dict[int, list[int]] = {}
    for (top, column), (bottom, _) in sorted(merges):
        if top >= below:
            found.setdefault(column, []).extend(range(top + 1, min(bottom, end) + 1))
    return found
