import pytest

from agent.settings import ConfigError, load_settings


def test_settings_as_people_type_them():
    typed = {
        "LLM_PROVIDER": " DeepSeek ",
        "GROUNDWIRE_SEARCH": "Brave, DDGS,",
        "BRAVE_API_KEY": "k",
        "LLM_MODEL": "",
    }
    settings = load_settings(typed | {"GROUNDWIRE_API_KEY": "a, b", "CONCISE_API_KEY": "c"})
    assert (settings.llm_provider, settings.search, settings.llm_model) == (
        "deepseek",
        ("brave", "ddgs"),
        None,
    )
    assert [key.get_secret_value() for key in settings.api_keys] == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("name", "value", "named"),
    [
        ("GROUNDWIRE_SEARCH", "searxng", "SEARXNG_URL"),
        ("GROUNDWIRE_SEARCH", "bing", "GROUNDWIRE_SEARCH"),
        ("LLM_PRICE_INPUT", "1", "LLM_PRICE_OUTPUT"),
        ("LLM_BASE_URL", "localhost:11434", "http://"),
        ("GROUNDWIRE_MAX_COST_USD", "nan", "GROUNDWIRE_MAX_COST_USD"),
        ("GROUNDWIRE_DOMAINS_FILE", "missing.toml", "GROUNDWIRE_DOMAINS_FILE"),
        ("GROUNDWIRE_DATABASE_URL", "mysql://desk:hunter22@db/x", "postgresql://"),
    ],
)
def test_wrong_setting_is_named_and_its_secret_is_not(name, value, named):
    with pytest.raises(ConfigError, match=named) as raised:
        load_settings({name: value})
    assert "hunter22" not in str(raised.value)


def test_every_kind_of_key_is_hidden_in_text():
    secrets = {
        "GROQ_API_KEY": "groq-secret",
        "GROUNDWIRE_API_KEY": "route-secret",
        "BRAVE_API_KEY": "brave-secret",
    }
    settings = load_settings(secrets | {"GROUNDWIRE_DATABASE_URL": "postgresql://desk:db%2Dsecret@db/x"})
    assert "secret" not in settings.redact(" ".join([*secrets.values(), "db-secret", repr(settings)]))
