"""The tables. Any change here needs a migration, and a new REVISION."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

REVISION = "0004"

metadata = MetaData()


def _run_id() -> Column[str]:
    return Column("run_id", Text, ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True)


# Times are seconds since the epoch, and JSON is text, so that both databases hold the same values.
runs = Table(
    "runs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("owner", Text, nullable=False),
    Column("status", Text, nullable=False, index=True),
    Column("created_at", Float, nullable=False, index=True),
    Column("cache_key", Text, index=True),
    Column("cache_until", Float),
    # Tells a retried submission from another request under the same idempotency key.
    Column("request_hash", Text),
    Column("result", Text, nullable=False),
    # Both are JSON, compressed with zlib.
    Column("evidence", LargeBinary),
    Column("transcript", LargeBinary),
    Index("ix_runs_owner", "owner", "created_at"),
)

# Our own word index: it finds Hindi and unspaced scripts, and finds the same on both databases.
run_terms = Table(
    "run_terms",
    metadata,
    _run_id(),
    Column("term", Text, primary_key=True, index=True),
)

run_events = Table(
    "run_events",
    metadata,
    _run_id(),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("event", Text, nullable=False),
)

# A run as its editor has it. The row in `runs` stays as it was, for the cache and for undoing.
reviews = Table(
    "reviews",
    metadata,
    _run_id(),
    Column("version", Integer, nullable=False),
    Column("result", Text, nullable=False),
    Column("history", Text, nullable=False),
    # Null until the review reads something new.
    Column("evidence", LargeBinary),
)

# A follow-up's row has no content, and names the run whose row has it.
uploads = Table(
    "uploads",
    metadata,
    _run_id(),
    Column("url", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("kept_with", Text, nullable=False),
    Column("size", Integer, nullable=False),
    Column("content", LargeBinary),
)

shares = Table(
    "shares",
    metadata,
    _run_id(),
    Column("token", Text, nullable=False, index=True, unique=True),
    Column("page", Text, nullable=False),
)

# Not tied to `runs`: deleting a run must not hand back its share of the day's limits.
admissions = Table(
    "admissions",
    metadata,
    Column("run_id", Text, primary_key=True),
    Column("day", Integer, nullable=False, index=True),
    Column("subject", Text, nullable=False),
    Column("counted", Boolean, nullable=False),
    Column("usd", Float, nullable=False),
)

request_counts = Table(
    "request_counts",
    metadata,
    Column("subject", Text, primary_key=True),
    Column("minute", BigInteger, primary_key=True, autoincrement=False),
    Column("requests", Integer, nullable=False),
)

briefings = Table(
    "briefings",
    metadata,
    Column("id", Text, primary_key=True),
    Column("file_key", Text, nullable=False, index=True),
    Column("created_at", Float, nullable=False),
    Column("briefing", Text, nullable=False),
)

# What was known of a briefing's topic after each complete piece of research, and what was news in it.
topic_editions = Table(
    "topic_editions",
    metadata,
    Column("topic_key", Text, primary_key=True),
    Column("researched_at", Float, primary_key=True),
    Column("finished_at", Float, nullable=False),
    Column("edition", Text, nullable=False),
)

server_secrets = Table(
    "server_secrets",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
)

# `beat` changes every few seconds while a server lives, and is null once it has stopped.
nodes = Table(
    "nodes",
    metadata,
    Column("name", Text, primary_key=True),
    Column("beat", Text),
)

ended_logins = Table(
    "ended_logins",
    metadata,
    Column("id", Text, primary_key=True),
    Column("expires_at", Float, nullable=False),
)

chats = Table(
    "chats",
    metadata,
    Column("id", Text, primary_key=True),
    Column("owner", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("updated_at", Float, nullable=False, index=True),
    Index("ix_chats_owner", "owner", "updated_at"),
)

# Not tied to `runs`: a turn is written first, so that no crash leaves a run that its chat has forgotten.
chat_turns = Table(
    "chat_turns",
    metadata,
    Column("run_id", Text, primary_key=True),
    Column("chat_id", Text, ForeignKey("chats.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("created_at", Float, nullable=False, index=True),
    Column("turn", Text, nullable=False),
)

chat_settings = Table(
    "chat_settings",
    metadata,
    Column("owner", Text, primary_key=True),
    Column("updated_at", Float, nullable=False),
    Column("panel", Text, nullable=False),
)
