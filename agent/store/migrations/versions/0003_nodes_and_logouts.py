"""Servers show each other that they are alive, and remember who has logged out."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "nodes",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("beat", sa.Text),
    )
    op.create_table(
        "ended_logins",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("expires_at", sa.Float, nullable=False),
    )
