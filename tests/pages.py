"""Reading a report as a reader would."""

import html
import re


def text(markup):
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", markup)).split())


class Page:
    def __init__(self, markup):
        self.markup = markup

    def part(self, name):
        """The element with this id."""
        tag, rest = re.search(
            rf'<(\w+)[^>]* id="{name}"[^>]*>(.*)', self.markup, re.DOTALL
        ).groups()
        return Page(rest.partition(f"</{tag}>")[0])

    @property
    def text(self):
        return text(self.markup)

    def rows(self, table=0):
        body = self.markup.split("</table>")[table].partition("<tbody>")[2].partition("<tfoot>")[0]
        return [
            [text(cell) for cell in re.split(r"<t[hd]\b[^>]*>", row)[1:]]
            for row in re.split(r"<tr\b[^>]*>", body)[1:]
        ]

    def by_name(self, table=0):
        return {name: cells for name, *cells in self.rows(table)}


def report(result, folder):
    return Page(result.report(folder / "report.html").read_text("utf-8"))


def figure(cell):
    """The first number in a cell or sentence."""
    return float(re.search(r"-?\d[\d,]*\.?\d*", cell)[0].replace(",", ""))
