"""What a preview has found, as text for a terminal or a log, and as a pull request's comment."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from latehits.text_table import aligned

# GitHub refuses a comment of more than 65,536 characters.
_LONGEST_COMMENT = 60_000
_MARKUP = re.compile(r"[\\`*\[\]<|~&$#]|(?<![^\W_])_|_(?![^\W_])")


@dataclass(frozen=True)
class Section:
    title: str = ""
    lines: Sequence[str] = ()
    # Its first row is the heading.
    table: Sequence[Sequence[str]] = ()

    @property
    def text(self) -> str:
        lines = ["  " * bool(self.title) + each for each in self.lines]
        return "\n".join(filter(None, [self.title, *lines, *aligned(self.table)]))

    @property
    def markdown(self) -> str:
        rows = [f"| {' | '.join(map(_escaped, row))} |" for row in self.table]
        rows[1:1] = ["|" + "---|" * len(row) for row in self.table[:1]]
        title = self.title and f"**{_escaped(self.title)}**"
        lines = "\n".join(f"- {_escaped(each)}" for each in self.lines)
        return "\n\n".join(filter(None, [title, lines, "\n".join(rows)]))


@dataclass(frozen=True)
class Findings:
    sections: Sequence[Section]
    # What would make the reprocess fail.
    failures: Sequence[str] = ()

    @property
    def text(self) -> str:
        return "\n\n".join(each.text for each in self.sections if each.lines or each.table)

    @property
    def verdict(self) -> str:
        return "\n".join(["The reprocess would fail.", *self.failures])

    def markdown(self, title: str) -> str:
        sections = [Section("The reprocess would fail.", self.failures), *self.sections]
        blocks = [each.markdown for each in sections if each.lines or each.table]
        whole = "\n\n".join([f"### {title}", *blocks])
        if len(whole) > _LONGEST_COMMENT:
            whole = whole[:_LONGEST_COMMENT].rpartition("\n")[0] + "\n\nThe rest is in the log."
        return f"{whole}\n"


def _escaped(text: str) -> str:
    """On one line, and mentioning nobody."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split())).replace("@", "@&#8203;")
