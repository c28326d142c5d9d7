import pytest

from agent.grounding.judges.deberta import Deberta
from tests.grounding.tiny_model import PAIRS, tiny_model

SOURCE = "Acme makes pumps. Acme's workers went on strike over pay. Acme has 40 staff. Globex has 9 vans."
REWORDED = "Workers at Acme walked out demanding better pay."
AGREES, DISAGREES = [0, 20, 0], [20, 0, 0]
# What Transformers' DebertaV2ForSequenceClassification gives for the same weights.
KNOWN_LOGITS = [[-0.5511, -0.3328, -1.116], [-0.5031, -0.2806, -1.3103], [-0.6837, -0.3181, -1.172]]


def test_forward_pass_gives_the_known_logits(tmp_path):
    tiny_model(tmp_path)
    for pair, known in zip(PAIRS, KNOWN_LOGITS, strict=True):
        assert list(Deberta(tmp_path).logits(*pair).values()) == pytest.approx(known, abs=0.003)


@pytest.mark.parametrize(
    ("claim", "bias", "verdict", "by"),
    [
        (REWORDED, AGREES, "supported", "nli"),
        (REWORDED, DISAGREES, "weak", "rules"),
        ("Acme makes pumps.", DISAGREES, "supported", "rules"),
        ("Acme employs 45 people.", AGREES, "unsupported", "rules"),
        ("Acme's workers struck at Initech.", AGREES, "unsupported", "rules"),
        ("Acme के मजदूरों ने हड़ताल की।", AGREES, "weak", "rules"),
    ],
)
async def test_it_only_ever_confirms_and_only_in_english(judged, page, tmp_path, claim, bias, verdict, by):
    settings = {"GROUNDWIRE_JUDGE": "nli", "GROUNDWIRE_NLI_MODEL": tiny_model(tmp_path, bias)}
    (found,) = (await judged(claim, page("a", SOURCE), **settings)).claims
    assert (found.verdict, found.checked_by) == (verdict, by)


async def test_model_that_cannot_be_loaded_confirms_nothing_and_the_reader_is_told(judged, page, tmp_path):
    checked = await judged(REWORDED, page("a", SOURCE), GROUNDWIRE_JUDGE="nli", GROUNDWIRE_NLI_MODEL=tmp_path)
    assert (checked.claims[0].verdict, checked.claims[0].reason) == ("weak", "the judge gave no ruling on it")
    assert "GROUNDWIRE_NLI_MODEL" in judged.warnings[0]
