"""The days that a condition confines a date or timestamp column to, by constants alone."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from zetasql.wasi._pb2.zetasql.public import type_pb2

from .engine import function_name

_DAY = timedelta(days=1)
_MIRRORED = {
    "$equal": "$equal",
    "$less": "$greater",
    "$less_or_equal": "$greater_or_equal",
    "$greater": "$less",
    "$greater_or_equal": "$less_or_equal",
}


@dataclass(frozen=True)
class Days:
    """Spans of days, each with both ends included. By default, every day."""

    spans: frozenset = frozenset({(date.min, date.max)})

    @classmethod
    def between(cls, first=date.min, last=date.max):
        return cls(frozenset({(first, last)}))

    def __and__(self, other):
        overlaps = ((max(a, c), min(b, d)) for a, b in self.spans for c, d in other.spans)
        return Days(frozenset((first, last) for first, last in overlaps if first <= last))

    def __or__(self, other):
        return Days(self.spans | other.spans)

    def __contains__(self, day):
        return any(first <= day <= last for first, last in self.spans)


def narrowed(*all_bounds):
    """Several mappings of column id to days, all holding at once."""
    combined = {}
    for bounds in all_bounds:
        for column, days in bounds.items():
            combined[column] = combined.get(column, Days()) & days
    return combined


def is_never_true(condition):
    if condition is None:
        return False
    if condition.kind == "Literal":
        return not condition.value.value.bool_value
    if condition.kind != "FunctionCall":
        return False
    arguments = condition.argument_list
    if function_name(condition) == "$equal" and all(a.kind == "Literal" for a in arguments):
        return arguments[0].value != arguments[1].value
    return function_name(condition) == "$and" and any(map(is_never_true, arguments))


def bounds_of(condition, engine):
    """Column id to days, for every row on which `condition` is true."""
    if condition is None or condition.kind != "FunctionCall":
        return {}
    name, arguments = function_name(condition), condition.argument_list
    if name == "$and":
        return narrowed(*(bounds_of(argument, engine) for argument in arguments))
    if name == "$or":
        return _any_of([bounds_of(a, engine) for a in arguments if not is_never_true(a)])
    if name == "$between":
        column, first, last = arguments
        return narrowed(
            _compared(column, "$greater_or_equal", first, engine),
            _compared(column, "$less_or_equal", last, engine),
        )
    if name == "$in":
        return _any_of([_compared(arguments[0], "$equal", one, engine) for one in arguments[1:]])
    if name in _MIRRORED:
        left, right = arguments
        return _compared(left, name, right, engine) or _compared(
            right, _MIRRORED[name], left, engine
        )
    return {}


def _any_of(alternatives):
    either, *others = alternatives or [{}]
    for other in others:
        either = {
            column: days | other[column] for column, days in either.items() if column in other
        }
    return either


def _compared(expression, operator, constant, engine):
    column = _dated_column(expression)
    if column is None or any(
        node.kind in ("ColumnRef", "SubqueryExpr") for node in constant.walk()
    ):
        return {}
    value = engine.constant(constant)
    if value is None:
        return {}
    is_moment = isinstance(value, datetime)
    day = value.date() if is_moment else value
    starts_day = not is_moment or value.time() == time()
    days = {
        "$equal": lambda: Days.between(day, day),
        "$less": lambda: Days.between(last=day - _DAY if starts_day else day),
        "$less_or_equal": lambda: Days.between(last=day),
        "$greater": lambda: Days.between(first=day if is_moment else day + _DAY),
        "$greater_or_equal": lambda: Days.between(first=day),
    }
    return {column: days[operator]()}


def _dated_column(expression):
    """The id of the column in `column`, `date(column)` or `cast(column as date)`."""
    if not _is_dated(expression.type):
        return None
    if expression.kind == "Cast":
        return _dated_column(expression.expr)
    if expression.kind == "FunctionCall" and function_name(expression) == "date":
        arguments = expression.argument_list
        return _dated_column(arguments[0]) if len(arguments) == 1 else None
    return expression.column.column_id if expression.kind == "ColumnRef" else None


def _is_dated(sql_type):
    return sql_type.type_kind in (type_pb2.TYPE_DATE, type_pb2.TYPE_TIMESTAMP)
