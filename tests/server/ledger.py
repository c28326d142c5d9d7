"""A public server's daily ledger, read behind its back, and the prices that the tests charge."""

import sqlite3
from contextlib import closing

import psycopg

# A dollar a million either way, so that a bill is a count of tokens.
PUBLIC = {
    "GROUNDWIRE_ALLOWED_HOSTS": "news.example",
    "GROUNDWIRE_KEY_RATE": 1_000_000,
    "LLM_PRICE_INPUT": 1,
    "LLM_PRICE_OUTPUT": 1,
}
# Of a short prompt with room for 4,096 tokens of reply.
WORST_CALL = (0.004, 0.007)


def database(app):
    url = app.env.get("GROUNDWIRE_DATABASE_URL")
    if url:
        return psycopg.connect(url, autocommit=True)
    return closing(sqlite3.connect(app.folder / "data/groundwire.db", isolation_level=None, timeout=60))


def ledger(app):
    """For each run, the dollars charged and whether it used up an allowance."""
    with database(app) as connection:
        rows = connection.execute("SELECT run_id, usd, counted FROM admissions").fetchall()
    return {run_id: (usd, bool(counted)) for run_id, usd, counted in rows}
