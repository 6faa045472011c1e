"""A table or a view of the user's own, which a setting names."""

from dataclasses import dataclass

from latehits.errors import BadInput, LatehitsError
from latehits.warehouses.base import Row, Warehouse


@dataclass(frozen=True)
class NamedTable:
    warehouse: Warehouse
    # dataset.table, or project.dataset.table
    name: str
    setting: str

    @property
    def quoted(self) -> str:
        return ".".join(map(self.warehouse.identifier, self.name.rsplit(".", 2)))

    def columns(self) -> list[str]:
        if not (found := self.warehouse.columns_of(self.name)):
            raise BadInput(
                f"Cannot read {self.name}, which {self.setting} names: it does not exist."
            )
        return found

    def query(self, sql: str) -> list[Row]:
        try:
            return self.warehouse.query(sql)
        except LatehitsError as error:
            message = f"Cannot read {self.name}, which {self.setting} names. {error}"
            raise type(error)(message) from None
