"""Running statements against the catalog: analyse, inspect, check the bill, execute."""

from collections import Counter
from dataclasses import dataclass, field

from .. import billing
from ..errors import ApiError
from ..transactions import Autocommit, Transaction
from . import ddl, dml, metadata, options, script, values
from .engine import Engine
from .expansion import expanded_scans
from .inspection import scans_of
from .runtime import SqlError

_MAX_TABLES = 1000
_DML = {
    "DeleteStmt": ("DELETE", dml.delete),
    "InsertStmt": ("INSERT", dml.insert),
    "MergeStmt": ("MERGE", dml.merge),
    "TruncateStmt": ("TRUNCATE_TABLE", dml.truncate),
    "UpdateStmt": ("UPDATE", dml.update),
}
_DDL = {  # Its statement type, the permission under `bigquery.tables`, and what it does.
    "AlterTableSetOptionsStmt": ("ALTER_TABLE", "update", ddl.set_options),
    "AlterTableStmt": ("ALTER_TABLE", "update", ddl.alter),
    "AlterViewStmt": ("ALTER_VIEW", "update", ddl.alter),
    "CreateSnapshotTableStmt": ("CREATE_SNAPSHOT_TABLE", "create", ddl.create),
    "CreateTableAsSelectStmt": ("CREATE_TABLE_AS_SELECT", "create", ddl.create),
    "CreateTableStmt": ("CREATE_TABLE", "create", ddl.create),
    "CreateViewStmt": ("CREATE_VIEW", "create", ddl.create),
    "DropSnapshotTableStmt": ("DROP_SNAPSHOT_TABLE", "delete", ddl.drop),
    "DropStmt": ("DROP_TABLE", "delete", ddl.drop),
    "GrantStmt": ("GRANT", "setIamPolicy", ddl.grant),
    "RevokeStmt": ("REVOKE", "setIamPolicy", ddl.grant),
}
_TRANSACTION_CONTROL = {
    "BeginStmt": "BEGIN_TRANSACTION",
    "CommitStmt": "COMMIT_TRANSACTION",
    "RollbackStmt": "ROLLBACK_TRANSACTION",
}


@dataclass
class Outcome:
    """One statement that passed the analyzer: what it read, wrote and returned."""

    sql: str
    scans: list
    bytes_processed: int
    expanded_scans: Counter  # By table; `.total()` is the statement's.
    statement_type: str = "SELECT"
    target: str | None = None
    affected_rows: int | None = None
    fields: list = field(default_factory=list)
    rows: list = field(default_factory=list)

    @property
    def bytes_billed(self):
        tables = {scan.table for scan in self.scans if scan.columns}
        return billing.billed_bytes(self.bytes_processed, len(tables))


@dataclass
class Executor:
    catalog: object
    project: str
    user: str
    location: str | None = None
    parameters: tuple = ()
    dry_run: bool = False
    maximum_bytes_billed: int | None = None
    transaction: Transaction | None = None
    billed_so_far: int = 0

    @property
    def _store(self):
        return self.transaction or Autocommit(self.catalog)

    def run(self, written):
        speller = script.Speller(self._view_query, self._store.now, self.user)
        statement = speller.respelled(written, self.project)
        engine = self._engine(statement)
        resolved = engine.analyze(statement.sql)
        scans = scans_of(resolved, engine)
        processed = billing.processed_bytes(scans, engine.tables)
        outcome = Outcome(statement.sql, scans, processed, expanded_scans(resolved))
        self._check_cost(outcome, engine)
        if resolved.kind == "QueryStmt":
            self._select(resolved, engine, outcome)
        elif resolved.kind in _DML:
            self._modify(statement, resolved, engine, outcome)
        elif resolved.kind == "AssertStmt":
            self._assert(statement, resolved, engine, outcome)
        elif resolved.kind in _TRANSACTION_CONTROL:
            outcome.statement_type = _TRANSACTION_CONTROL[resolved.kind]
            self._control(resolved)
        elif self.transaction:
            raise SqlError("DDL and DCL on permanent entities are not supported in a transaction")
        elif resolved.kind == "CreateSchemaStmt":
            outcome.statement_type = "CREATE_SCHEMA"
            self._create_dataset(resolved, engine)
        elif resolved.kind == "CreateViewStmt":
            if any(written.tree.walk(["ParameterExpr"])):
                raise SqlError("Query parameters cannot be used in the definition of a view")
            self._define(written, resolved, engine, outcome)
        elif resolved.kind in _DDL:
            self._define(statement, resolved, engine, outcome)
        else:
            raise ApiError("notImplemented", f"The stand-in does not run {resolved.kind}")
        return outcome

    def roll_back(self):
        if self.transaction:
            self.transaction.close()
        self.transaction = None

    def _select(self, resolved, engine, outcome):
        outputs = resolved.output_column_list
        names = [column.name.lower() for column in outputs]
        if len(set(names)) < len(names):
            raise SqlError("Duplicate column names in the result are not supported")
        is_empty = resolved.query.kind == "LimitOffsetScan" and not engine.constant(
            resolved.query.limit
        )
        if self.dry_run or is_empty:
            outcome.fields = [values.field_of(c.name, c.column.type) for c in outputs]
        else:
            outcome.fields, outcome.rows = engine.query(outcome.sql)

    def _modify(self, statement, resolved, engine, outcome):
        outcome.statement_type, changes_of = _DML[resolved.kind]
        target = self._store.table(resolved.table_scan.table.name)
        target.check_writable()
        target.check_sees_all_rows()
        outcome.target = target.id
        self.catalog.require("bigquery.tables.updateData", target.dataset_id)
        if self.dry_run:
            return
        changes = changes_of(statement, resolved, target, engine)
        days = {target.partition_of(row) for row in changes.touched_rows(target)}
        is_mutation = bool(changes.updated or changes.deleted)
        if is_mutation and resolved.kind != "TruncateStmt":  # Google bills that nothing.
            rewritten = target.id, days
            outcome.bytes_processed = billing.processed_bytes(
                outcome.scans, engine.tables, rewritten
            )
        outcome.affected_rows = len(changes)
        self._store.write(target, changes.applied_to(target), days, is_mutation)

    def _assert(self, statement, resolved, engine, outcome):
        outcome.statement_type = "ASSERT"
        condition = statement.text(statement.tree.expr)
        if not (self.dry_run or engine.evaluate(f"select {condition}")[1][0][0].bool_value):
            raise SqlError(resolved.description or f"Assertion failed: {condition}")

    def _control(self, resolved):
        if resolved.kind == "BeginStmt":
            if self.transaction:
                raise SqlError("Nested transactions are not supported")
            self.transaction = Transaction(self.catalog)
        elif not self.transaction:
            raise SqlError("There is no active transaction to commit or roll back")
        elif resolved.kind == "CommitStmt":
            self.transaction.commit()
            self.transaction = None
        else:
            self.roll_back()

    def _define(self, statement, resolved, engine, outcome):
        outcome.statement_type, permission, execute = _DDL[resolved.kind]
        if resolved.kind == "DropStmt":
            outcome.statement_type = f"DROP_{resolved.object_type}"
        if outcome.statement_type == "DROP_SCHEMA" or (
            getattr(resolved, "create_scope", None) == "CREATE_TEMP"
        ):
            raise ApiError("notImplemented", "The stand-in has no DROP SCHEMA or temporary tables")
        outcome.target = script.table_id(resolved.name_path, self.project)
        dataset_id = outcome.target.rpartition(".")[0]
        self._check_location(dataset_id)
        self.catalog.require(f"bigquery.tables.{permission}", dataset_id)
        exists = self.catalog.find(outcome.target)
        if exists and getattr(resolved, "create_mode", None) == "CREATE_IF_NOT_EXISTS":
            outcome.scans, outcome.bytes_processed = [], 0
        elif not self.dry_run and (exists or not getattr(resolved, "is_if_exists", False)):
            execute(outcome.target, statement, resolved, engine, self.catalog)

    def _create_dataset(self, resolved, engine):
        name = ".".join(resolved.name_path)
        dataset_id = name if "." in name else f"{self.project}.{name}"
        # Google lists this permission for the statement, with no exception for IF NOT EXISTS.
        self.catalog.require("bigquery.datasets.create")
        if dataset_id in self.catalog.datasets and resolved.create_mode == "CREATE_IF_NOT_EXISTS":
            return
        properties = options.with_options({}, resolved.option_list, options.OF_DATASET, engine)
        if not self.dry_run:
            location = properties.get("location") or self.location or "US"
            self.catalog.add_dataset(dataset_id, location, properties)

    def _engine(self, statement):
        names = script.tables_named(statement.sql)
        if len(names) > _MAX_TABLES:
            raise SqlError(f"Too many tables for query: Max: {_MAX_TABLES}")
        if statement.tree.kind == "AlterTableStatement":
            name = script.table_id([n.id_string for n in statement.tree.path.names], self.project)
            names = [name] if self.catalog.find(name) or not statement.tree.is_if_exists else []
        return Engine([self._table(name, statement.sql) for name in names], self.parameters)

    def _table(self, table_id, sql):
        if metadata.is_regional(table_id):
            return metadata.privileges(table_id, sql, self.location, self.catalog)
        if metadata.is_of_dataset(table_id):
            self._check_location(".".join(table_id.split(".")[:2]))
            return metadata.of_dataset(table_id, self.catalog)
        return self._stored(table_id)

    def _view_query(self, table_id):
        if metadata.is_regional(table_id) or metadata.is_of_dataset(table_id):
            return None
        return self._stored(table_id).view_query

    def _stored(self, table_id):
        if "." not in table_id:
            raise SqlError(f'Table "{table_id}" must be qualified with a dataset')
        if "*" in table_id:
            raise ApiError("notImplemented", "The stand-in has no wildcard tables")
        dataset_id = ".".join(table_id.split(".")[:2])
        self._check_location(dataset_id)
        self.catalog.require("bigquery.tables.getData", dataset_id)
        return self._store.table(table_id)

    def _check_location(self, dataset_id):
        location = self.catalog.dataset(dataset_id).location
        self.location = self.location or location
        if location.lower() != self.location.lower():
            raise ApiError(
                "notFound",
                f"Not found: Dataset {dataset_id} was not found in location {self.location}",
            )

    def _check_cost(self, outcome, engine):
        for scan in outcome.scans:
            demands_filter = engine.tables[scan.table].properties.get("requirePartitionFilter")
            if demands_filter and not scan.is_filtered:
                raise SqlError(
                    f"Cannot query over table '{scan.table}' without a filter over column(s)"
                    f" '{scan.partition_column}' that can be used for partition elimination"
                )
        # Google sets the limit on a job, and a script is one.
        self.billed_so_far += outcome.bytes_billed
        billed, limit = self.billed_so_far, self.maximum_bytes_billed
        if limit and billed > limit and not self.dry_run:
            raise ApiError(
                "bytesBilledLimitExceeded",
                f"Query exceeded limit for bytes billed: {limit}. {billed} or higher required.",
            )
