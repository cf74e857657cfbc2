"""The order in which runs are carried out.

Visitors take turns. A run joins the round after its visitor's last, and at the earliest the one being served.
So however many runs one visitor queues, the others get one in between.
"""

from .database import IS_ACTIVE, column, field, rows

# This is SQL for the round of the next run of the visitor who is the statement's first parameter.
NEXT_ROUND = f"""max(
    coalesce((SELECT min(round) FROM runs WHERE {IS_ACTIVE}), (SELECT max(round) FROM runs), 0),
    (SELECT coalesce(max(round) + 1, 0) FROM runs JOIN run_owners ON run = id
     WHERE owner = ?1 AND status != 'cancelled')
)"""


def waiting() -> list[str]:
    return column("SELECT id FROM runs WHERE status = 'queued' ORDER BY round, queued")


def place(run_id: str) -> tuple[int, float]:
    """How many runs come before this one, and about how many seconds they will take."""
    line = rows(
        f"SELECT id, coalesce({field('report.progress.seconds_left')}, estimate) FROM runs"
        f" WHERE {IS_ACTIVE} ORDER BY status = 'queued', round, queued"
    )
    ahead = next((count for count, row in enumerate(line) if row[0] == run_id), 0)
    return ahead, sum(seconds for _, seconds in line[:ahead])
