"""Editors' decisions, kept uploads, share links, and each person's chat settings."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def _run_id() -> sa.Column[str]:
    return sa.Column("run_id", sa.Text, sa.ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True)


def upgrade() -> None:
    op.create_table(
        "reviews",
        _run_id(),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("result", sa.Text, nullable=False),
        sa.Column("history", sa.Text, nullable=False),
        sa.Column("evidence", sa.LargeBinary),
    )
    op.create_table(
        "uploads",
        _run_id(),
        sa.Column("url", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("kept_with", sa.Text, nullable=False),
        sa.Column("size", sa.Integer, nullable=False),
        sa.Column("content", sa.LargeBinary),
    )
    op.create_table(
        "shares",
        _run_id(),
        sa.Column("token", sa.Text, nullable=False, index=True, unique=True),
        sa.Column("page", sa.Text, nullable=False),
    )
    op.create_table(
        "chat_settings",
        sa.Column("owner", sa.Text, primary_key=True),
        sa.Column("updated_at", sa.Float, nullable=False),
        sa.Column("panel", sa.Text, nullable=False),
    )
