"""Queries on tickets. An agent sees only the tickets of their team."""

PAGE_SIZE = 50


def search(db, team_id, status):
    rows = db.execute(
        "SELECT id, subject, priority FROM tickets "
        "WHERE team_id = ? AND status = ? "
        "ORDER BY opened_at DESC LIMIT ?",
        (team_id, status, PAGE_SIZE),
    )
    return [{"id": r[0], "subject": r[1], "priority": r[2]} for r in rows]


def close(db, team_id, ticket_id):
    with db:
        cursor = db.execute(
            "UPDATE tickets SET status = 'closed' WHERE team_id = ? AND id = ?",
            (team_id, ticket_id),
        )
    return cursor.rowcount == 1
