"""One line of the benchmark's table."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    name: str
    value: float
    # What it is a ratio to. Without one, the value is held against the target as it is.
    against: float | None
    unit: str
    target: float | None = None

    def __str__(self) -> str:
        figure, text = self.value, f"{self.value:,.2f} {self.unit}"
        if self.against:
            figure = self.value / self.against
            text = f"{figure:.2f}x ({text} / {self.against:,.2f} {self.unit})"
        verdict = ""
        if self.target:
            verdict = f"target {self.target:g}: {'met' if figure <= self.target else 'MISSED'}"
        return f"{self.name:64}{text:42}{verdict}".rstrip()
