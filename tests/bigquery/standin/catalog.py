"""What the stand-in holds: datasets, their tables and rows, and what the caller may not do."""

import re
import time
import uuid
from copy import deepcopy
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from .errors import ApiError

LAYOUT = ("timePartitioning", "clustering")
_UPDATES_ALLOWED, _UPDATE_PERIOD_SECONDS = 5, 10
_DEFAULT_EXPIRIES = ("defaultTableExpirationMs", "defaultPartitionExpirationMs")
CREATOR = {"role": "OWNER", "userByEmail": "creator@acme.example"}
_DEFAULT_ACCESS = [
    {"role": role, "specialGroup": f"project{role.title()}s"}
    for role in ("OWNER", "WRITER", "READER")
] + [CREATOR]


@dataclass
class Table:
    id: str
    fields: list
    rows: list = field(default_factory=list)
    properties: dict = field(default_factory=dict)  # As in the API's table resource.
    created: float = 0
    modified: float = 0
    etag: str = ""
    updates: list = field(default_factory=list)
    partition_times: dict = field(default_factory=dict)  # When DML last changed each day.
    mutations: int = 0  # Writes that did more than append.
    grants: frozenset = frozenset()  # Of (role, grantee) pairs.
    clone_depth: int = 0
    row_policies: dict = field(default_factory=dict)  # By name: whether the caller sees all rows.

    @property
    def type(self):
        if self.view_query:
            return "VIEW"
        return "SNAPSHOT" if "snapshotDefinition" in self.properties else "TABLE"

    @property
    def name(self):
        return self.id.rpartition(".")[2]

    @property
    def dataset_id(self):
        return self.id.rpartition(".")[0]

    @property
    def view_query(self):
        return self.properties.get("view", {}).get("query")

    @property
    def partition_column(self):
        return self.properties.get("timePartitioning", {}).get("field")

    def picked(self, keys):
        return {key: deepcopy(self.properties[key]) for key in keys if key in self.properties}

    def check_writable(self):
        if self.type != "TABLE":
            raise ApiError("invalid", f"{self.id} is a {self.type}, which cannot be written to")

    def check_sees_all_rows(self):
        """DML, copies and `tabledata.list` need a policy whose filter is TRUE."""
        if self.row_policies and not any(self.row_policies.values()):
            raise ApiError("accessDenied", f"Access Denied: {self.id} has row access policies")

    def partition_of(self, row):
        value = row.get(self.partition_column)
        return value.date() if isinstance(value, datetime) else value


@dataclass
class Dataset:
    id: str
    location: str
    properties: dict = field(default_factory=dict)
    tables: dict = field(default_factory=dict)
    denied: set = field(default_factory=set)


class Catalog:
    def __init__(self):
        self.datasets = {}
        self.denied = set()  # Permissions withheld on every project.
        self.locks = set()  # Tables in which an open transaction has updated or deleted rows.
        self.clock = time.time
        self.is_sandbox = False

    def advance_clock(self, **duration):
        """Takes the arguments of `timedelta`. Expiry and `current_timestamp()` follow it."""
        clock, seconds = self.clock, timedelta(**duration).total_seconds()
        self.clock = lambda: clock() + seconds

    def require(self, permission, dataset_id=None):
        if not self.allows(permission, dataset_id):
            raise ApiError(
                "accessDenied",
                f"Access Denied: Permission {permission} denied on {dataset_id or 'the project'}",
            )

    def allows(self, permission, dataset_id=None):
        dataset = self.datasets.get(dataset_id)
        return permission not in self.denied | (dataset.denied if dataset else set())

    def add_dataset(self, dataset_id, location="US", properties=None):
        if not re.fullmatch(r"\w{1,1024}", dataset_id.partition(".")[2], re.ASCII):
            raise ApiError("invalid", f'Invalid dataset ID "{dataset_id}"')
        if dataset_id in self.datasets:
            raise ApiError("duplicate", f"Already Exists: Dataset {dataset_id}")
        properties = {"access": deepcopy(_DEFAULT_ACCESS), **(properties or {})}
        if self.is_sandbox:
            properties |= dict.fromkeys(_DEFAULT_EXPIRIES, str(60 * 86_400_000))
        self.datasets[dataset_id] = Dataset(dataset_id, location, properties)
        return self.datasets[dataset_id]

    def dataset(self, dataset_id):
        if dataset_id not in self.datasets:
            raise ApiError("notFound", f"Not found: Dataset {dataset_id}")
        return self.datasets[dataset_id]

    def tables(self, dataset_id):
        held = self.dataset(dataset_id).tables
        return [held[name] for name in sorted(held) if not self._has_expired(held[name])]

    def find(self, table_id):
        dataset_id, _, name = table_id.rpartition(".")
        table = self.dataset(dataset_id).tables.get(name)
        return None if table is None or self._has_expired(table) else table

    def table(self, table_id):
        table = self.find(table_id)
        if table is None:
            raise ApiError("notFound", f"Not found: Table {table_id}")
        return table

    def create(self, table, replace=False):
        if self.find(table.id) and not replace:
            raise ApiError("duplicate", f"Already Exists: Table {table.id}")
        table.created = self.clock()
        self.touch(table)
        dataset = self.dataset(table.dataset_id)
        if key := dataset.properties.get("defaultEncryptionConfiguration"):
            table.properties.setdefault("encryptionConfiguration", key)
        lifetime = dataset.properties.get("defaultPartitionExpirationMs")
        if lifetime and table.partition_column:
            table.properties["timePartitioning"].setdefault("expirationMs", lifetime)
        elif lifetime := dataset.properties.get("defaultTableExpirationMs"):
            expiry = int(table.created * 1000) + int(lifetime)
            table.properties.setdefault("expirationTime", str(expiry))
        dataset.tables[table.name] = table
        return table

    def drop(self, table_id):
        table = self.table(table_id)
        del self.dataset(table.dataset_id).tables[table.name]

    def touch(self, table, partitions=()):
        table.modified, table.etag = self.clock(), uuid.uuid4().hex
        table.partition_times.update(dict.fromkeys(partitions, table.modified))

    def count_metadata_update(self, table):
        now = self.clock()
        table.updates = [at for at in table.updates if at > now - _UPDATE_PERIOD_SECONDS]
        if len(table.updates) >= _UPDATES_ALLOWED:
            raise ApiError(
                "rateLimitExceeded",
                "Exceeded rate limits: too many table update operations for this table.",
            )
        table.updates.append(now)
        self.touch(table)

    def _has_expired(self, table):
        expiry = table.properties.get("expirationTime")
        return expiry is not None and int(expiry) <= self.clock() * 1000
