"""Writes the SQL of a common query once, since that takes Django several times as long as running it.

No row is remembered. Every call asks the database, so nothing that comes from here can be out of date.
"""

from collections.abc import Callable
from datetime import datetime
from typing import Any, Generic, NamedTuple, TypeVar

from django.db import connection
from django.db.models import Model, QuerySet
from django.db.models.expressions import RawSQL

_Row = TypeVar("_Row", bound=Model)
_Argument = int | str | datetime


class _Slot(NamedTuple):
    """Stands for an argument among a query's parameters."""

    place: int


class Prepared(Generic[_Row]):
    """A query that is built once, by a function whose arguments are ids, keys or moments.

    The function gets stand-ins, which it may only filter by. It must read nothing that changes, such as the
    clock or the settings, and `select_related` has no effect.
    """

    def __init__(self, build: Callable[..., QuerySet[_Row, Any]]) -> None:
        self._build = build
        self._written: dict[str, tuple[type[_Row], str, tuple[Any, ...]]] = {}  # for each kind of database

    def all(self, *arguments: _Argument) -> list[_Row]:
        model, sql, parameters = self._filled(arguments)
        return list(model._default_manager.raw(sql, parameters))

    def first(self, *arguments: _Argument) -> _Row | None:
        return next(iter(self.all(*arguments)), None)

    def values(self, *arguments: _Argument) -> list[tuple[Any, ...]]:
        """Return the rows of a `values_list` as the database gives them, so a truth may be 0 or 1."""
        _, sql, parameters = self._filled(arguments)
        with connection.cursor() as cursor:
            cursor.execute(sql, parameters)
            return list(cursor.fetchall())

    def _filled(self, arguments: tuple[_Argument, ...]) -> tuple[type[_Row], str, list[Any]]:
        if (vendor := connection.vendor) not in self._written:
            rows = self._build(*(RawSQL("%s", [_Slot(place)]) for place in range(len(arguments))))
            self._written[vendor] = rows.model, *rows.query.sql_with_params()
        model, sql, parameters = self._written[vendor]
        given = [
            connection.ops.adapt_datetimefield_value(one) if isinstance(one, datetime) else one
            for one in arguments
        ]
        return model, sql, [given[one.place] if isinstance(one, _Slot) else one for one in parameters]
