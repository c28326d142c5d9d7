"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    _research()
    _limits()
    _chats()
    _briefings()


def _research() -> None:
    op.create_table(
        "runs",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("owner", sa.Text, nullable=False),
        sa.Column("status", sa.Text, nullable=False, index=True),
        sa.Column("created_at", sa.Float, nullable=False, index=True),
        sa.Column("cache_key", sa.Text, index=True),
        sa.Column("cache_until", sa.Float),
        sa.Column("request_hash", sa.Text),
        sa.Column("result", sa.Text, nullable=False),
        sa.Column("evidence", sa.LargeBinary),
        sa.Index("ix_runs_owner", "owner", "created_at"),
    )
    op.create_table(
        "run_terms",
        sa.Column("run_id", sa.Text, sa.ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("term", sa.Text, primary_key=True, index=True),
    )
    op.create_table(
        "run_events",
        sa.Column("run_id", sa.Text, sa.ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("event", sa.Text, nullable=False),
    )


def _limits() -> None:
    op.create_table(
        "admissions",
        sa.Column("run_id", sa.Text, primary_key=True),
        sa.Column("day", sa.Integer, nullable=False, index=True),
        sa.Column("subject", sa.Text, nullable=False),
        sa.Column("counted", sa.Boolean, nullable=False),
        sa.Column("usd", sa.Float, nullable=False),
    )
    op.create_table(
        "request_counts",
        sa.Column("subject", sa.Text, primary_key=True),
        sa.Column("minute", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("requests", sa.Integer, nullable=False),
    )
    op.create_table(
        "server_secrets",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("value", sa.Text, nullable=False),
    )


def _briefings() -> None:
    op.create_table(
        "briefings",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("file_key", sa.Text, nullable=False, index=True),
        sa.Column("created_at", sa.Float, nullable=False),
        sa.Column("briefing", sa.Text, nullable=False),
    )
    op.create_table(
        "topic_editions",
        sa.Column("topic_key", sa.Text, primary_key=True),
        sa.Column("researched_at", sa.Float, primary_key=True),
        sa.Column("finished_at", sa.Float, nullable=False),
        sa.Column("edition", sa.Text, nullable=False),
    )


def _chats() -> None:
    op.create_table(
        "chats",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("owner", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("updated_at", sa.Float, nullable=False, index=True),
        sa.Index("ix_chats_owner", "owner", "updated_at"),
    )
    op.create_table(
        "chat_turns",
        sa.Column("run_id", sa.Text, primary_key=True),
        sa.Column(
            "chat_id", sa.Text, sa.ForeignKey("chats.id", ondelete="CASCADE"), nullable=False, index=True
        ),
        sa.Column("created_at", sa.Float, nullable=False, index=True),
        sa.Column("turn", sa.Text, nullable=False),
    )
