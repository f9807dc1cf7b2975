"""HTTP handlers. Each returns a status and a JSON body."""

import tickets

STATUSES = {"open", "waiting", "closed"}


def list_tickets(db, agent, query):
    status = query.get("status", "open")
    if status not in STATUSES:
        return 400, {"error": "unknown status"}
    found = tickets.search(
        db,
        agent.team_id,
        status,
        sort=query.get("sort", "opened"),
        direction=query.get("dir", "desc"),
    )
    return 200, {"tickets": found}


def close_ticket(db, agent, ticket_id):
    if not tickets.close(db, agent.team_id, ticket_id):
        return 404, {"error": "no such ticket"}
    return 200, {}
