"""The heartbeats of the servers that share a database."""

import uuid

import sqlalchemy as sa

from agent.store.database import upsert
from agent.store.schema import nodes


def beat(connection: sa.Connection, name: str) -> dict[str, str | None]:
    """Show that this node is alive. Returns the others' latest beats, with None for one that has left."""
    new = uuid.uuid4().hex
    first = upsert(connection, nodes).values(name=name, beat=new)
    connection.execute(first.on_conflict_do_update(index_elements=["name"], set_={"beat": new}))
    return {row.name: row.beat for row in connection.execute(nodes.select().where(nodes.c.name != name))}


def leave(connection: sa.Connection, name: str) -> None:
    connection.execute(nodes.update().where(nodes.c.name == name).values(beat=None))
