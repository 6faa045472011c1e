"""What must hold of every job that a pipeline sends. Each function lists the breaches."""

import re
from collections import Counter

LABELS = {"app", "pipeline", "model", "run", "operation"}
# Five parents, each read as its draft beside its published dates.
MOST_EXPANDED_SCANS = 10
_SHARD = re.compile(r"\.events_\w+$")
_DECLARATION = "/* Reads all history. "
_LONGEST_READ_DAYS = 365
# Narrow by construction: each holds only what its all-history reader needs.
_ROLL_UP = (
    "int_telemetry__device_months",
    "int_user_days",
    "int_user_months",
    "stg_ga4__user_exports",
)


def shards_read(jobs):
    """How many statements read each shard. A dry run or a `limit 0` reads none."""
    return Counter(
        table
        for job, statement in _statements(jobs)
        for table in {scan.table for scan in statement.scans}
        if _SHARD.search(table)
    )


def shard_scans(statement):
    """The expanded scans of each shard."""
    return Counter({t: n for t, n in statement.expanded_scans.items() if _SHARD.search(t)})


def scan_count(statement):
    """Its expanded scans, where one pass over all of its shards counts as one."""
    shards = shard_scans(statement)
    return (statement.expanded_scans - shards).total() + max(shards.values(), default=0)


def too_complex(jobs):
    return sorted(
        {
            f"{job.labels.get('model')} has {scan_count(statement)} expanded scans"
            for job, statement in _statements(jobs)
            if scan_count(statement) > MOST_EXPANDED_SCANS
        }
    )


def shards_scanned_again(jobs):
    return sorted(
        {
            f"{job.labels.get('model')} scans {shard} {times} times"
            for job, statement in _statements(jobs)
            for shard, times in shard_scans(statement).items()
            if times > 1
        }
    )


def refused(jobs):
    return [f"{job.labels.get('model')}: {job.error}" for job in jobs if job.error]


def unlabelled(jobs, **expected):
    """dbt has no way to label the load job of a seed, which is free."""
    return [
        f"{job.labels}: {job.sql[:200]}"
        for job in jobs
        if job.sql and not (job.labels.keys() >= LABELS and expected.items() <= job.labels.items())
    ]


def unpruned(jobs):
    """Reads of a partitioned table that no constant dates confine, but narrow declared ones."""
    breaches = []
    for job, statement in _statements(jobs):
        for scan in statement.scans:
            if not scan.partition_column or _is_confined(scan):
                continue
            if _DECLARATION not in job.sql:
                breaches.append(f"{job.labels.get('model')} reads all of {scan.table}")
            elif len(scan.columns) > scan.table_width / 2 and not scan.table.endswith(_ROLL_UP):
                breaches.append(f"{job.labels.get('model')} reads most columns of {scan.table}")
    return sorted(set(breaches))


def _is_confined(scan):
    days = sum((last - first).days + 1 for first, last in scan.days.spans)
    return days <= _LONGEST_READ_DAYS


def _statements(jobs):
    return [(job, statement) for job in jobs if not job.is_dry_run for statement in job.statements]
