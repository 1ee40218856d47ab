"""Errors that users see as a message, without a traceback."""


class UserError(ValueError):
    """Something that the user can mend. The text names the place and the remedy."""


class BadCell(UserError):
    def __init__(self, file: str, row: int, column: str, problem: str) -> None:
        super().__init__(file, row, column, problem)
        self.file, self.row, self.column, self.problem = file, row, column, problem

    def __str__(self) -> str:
        return f"{self.file}, row {self.row}, column {quoted(self.column)}: {self.problem}"


class EmptyCell(BadCell):
    """An empty cell that `data.missing` would settle."""


class TooFewRows(UserError):
    def __init__(self, k: int, distinct: int, source: str = "the table") -> None:
        super().__init__(k, distinct, source)
        self.distinct = distinct

    def __str__(self) -> str:
        k, distinct, source = self.args
        return (
            f"k is {k}, but {source} has only {distinct} distinct rows to cluster. "
            f"Lower k to {distinct} or less."
        )


def quoted(text: object) -> str:
    """Quote a user's text for a message: short, and with control characters spelled out."""
    text = str(text)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def counted(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def listed(items: list[str], most: int = 8) -> str:
    """List the items as in a sentence: a, b and c."""
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
