import pytest

from agent.settings import load_settings
from agent.store.database import Database


@pytest.fixture(params=["sqlite", "postgresql"])
def env(env, request):
    """Every storage test runs on both databases."""
    if request.param == "sqlite":
        return env
    return env | {"GROUNDWIRE_DATABASE_URL": request.getfixturevalue("postgres").new_database()}


@pytest.fixture
async def database(env):
    database = Database(load_settings(env))
    yield database
    await database.close()
