"""Alembic's entry. The caller supplies the connection, already inside a locked transaction."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], render_as_batch=True)
context.run_migrations()
