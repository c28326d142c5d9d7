import pytest

from tests.servers.app import App
from tests.servers.model import FakeModel, researcher
from tests.servers.web import FakeWeb


@pytest.fixture(scope="module")
def stand_ins():
    with FakeWeb() as web, FakeModel() as model:
        yield web, model


@pytest.fixture
def fake_web(stand_ins):
    web, _ = stand_ins
    web.__init__()
    return web


@pytest.fixture
def model(stand_ins):
    web, model = stand_ins
    model.__init__()
    model.always = researcher(web.url)
    yield model
    assert not model.faults


@pytest.fixture(scope="module")
def new_app(stand_ins, tmp_path_factory):
    web, model = stand_ins

    def make(**settings):
        return App(tmp_path_factory.mktemp("app"), {**web.env, **model.env, **settings})

    return make
