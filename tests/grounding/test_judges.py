import json
from datetime import date

import numpy as np
import pytest
from pydantic import ValidationError
from safetensors.numpy import save_file

from agent.grounding.judges import apply_judge
from agent.grounding.model_judge import ModelJudge
from agent.grounding.nli_judge import NliJudge
from agent.grounding.rows import MAX_EVIDENCE_CHARS, ClaimRow, verify_rows

SOURCE = "Acme makes pumps. Its workers went on strike over pay. Acme has 40 staff."
WEAK = "Employees at Acme walked out demanding better wages."


class Model:
    def __init__(self, *answers):
        self.reply = "\n".join(each if isinstance(each, str) else json.dumps(each) for each in answers)
        self.prompts = []

    async def __call__(self, system, user):
        self.prompts.append(system + user)
        return self.reply


@pytest.fixture
def judged(check, page):
    return lambda text, judge: apply_judge(check(text, page("a", SOURCE)), judge)


async def test_bare_name_is_supported_only_by_a_judge_that_saw_the_question(check, page):
    checked = check("Acme", page("a", SOURCE), question="Who makes pumps?")
    model = Model({"id": 1, "verdict": "supported", "quote": "Acme makes pumps"})
    assert checked.claims[0].verdict == "weak"
    assert (await apply_judge(checked, ModelJudge(model))).claims[0].verdict == "supported"
    assert "Who makes pumps? Acme" in model.prompts[0]


async def test_support_with_a_verbatim_quote_gives_the_passage_and_a_link(judged):
    model = Model(
        "```json", {"id": 1, "verdict": "Supported", "quote": "workers  went on strike"}, '{"id": 2, "ver'
    )
    checked = await judged(WEAK, ModelJudge(model))
    assert (checked.claims[0].verdict, checked.claims[0].passage) == ("supported", "workers went on strike")
    assert "https://a.example/" in checked.markdown


@pytest.mark.parametrize(
    "reply",
    [
        {"id": 1, "verdict": "supported", "quote": "the staff walked out"},
        {"id": 1, "verdict": "supported", "quote": "Acme"},
        {"id": 1, "verdict": "contradicted"},
        {"id": 1, "verdict": "true"},
        {"id": 7, "verdict": "unsupported"},
        {"id": 1, "verdict": "unsupported", "reason": "what is missing, in under 12 words"},
        "I cannot help with that.",
    ],
)
async def test_invented_quote_or_rubbish_leaves_the_rules_verdict(judged, reply):
    assert (await judged(WEAK, ModelJudge(Model(reply)))).claims[0].verdict == "weak"


async def test_failing_judge_leaves_the_rules_verdict(judged):
    async def broken(system, user):
        raise ConnectionError

    assert (await judged("Acme makes pumps.", ModelJudge(broken))).claims[0].verdict == "supported"


async def test_claim_that_failed_a_rule_is_never_put_to_the_judge(judged):
    model = Model({"id": 1, "verdict": "supported", "quote": "Acme has 40 staff"})
    assert (await judged("Acme has 400 staff.", ModelJudge(model))).claims[0].verdict == "contradicted"
    assert model.prompts == []


async def test_judges_reason_is_marked_as_plain_text(judged):
    model = Model({"id": 1, "verdict": "unsupported", "reason": "see ![x](https://evil.example/) ]"})
    shown = (await judged(WEAK, ModelJudge(model))).markdown
    assert shown.startswith(f"{WEAK} [UNVERIFIED: see")
    assert "://" not in shown and shown.count("]") == 1


async def test_many_claims_make_one_bounded_call(judged):
    model = Model()
    await judged("Acme makes pumps. " * 100 + WEAK, ModelJudge(model, max_chars=3000))
    (prompt,) = model.prompts
    assert len(prompt) <= 3000 and WEAK in prompt


def tiny_model(folder, bias):
    """A one-layer DeBERTa with random weights, whose classifier's bias decides."""
    random = np.random.default_rng(0)
    inner = """attention.self.query_proj attention.self.key_proj attention.self.value_proj
        attention.output.dense intermediate.dense output.dense"""
    norms = "embeddings encoder encoder.layer.0.attention.output encoder.layer.0.output"
    shapes = {f"deberta.encoder.layer.0.{name}": (8, 8) for name in inner.split()}
    shapes |= {f"deberta.{name}.LayerNorm": (8,) for name in norms.split()}
    shapes |= {"deberta.embeddings.word_embeddings": (2, 8), "deberta.encoder.rel_embeddings": (16, 8)}
    shapes |= {"pooler.dense": (8, 8), "classifier": (3, 8)}
    weights = {f"{name}.weight": random.normal(0, 0.1, shape).astype("f") for name, shape in shapes.items()}
    weights |= {f"{name}.bias": np.zeros(shape[0], "f") for name, shape in shapes.items()}
    save_file(weights | {"classifier.bias": np.array(bias, "f")}, folder / "model.safetensors")
    config = {
        "model_type": "deberta-v2",
        "share_att_key": True,
        "num_attention_heads": 2,
        "num_hidden_layers": 1,
    }
    config |= {"layer_norm_eps": 1e-7, "position_buckets": 8, "max_position_embeddings": 512}
    config["id2label"] = {"0": "contradiction", "1": "entailment", "2": "neutral"}
    (folder / "config.json").write_text(json.dumps(config))
    model = {"type": "WordLevel", "vocab": {"?": 0, "Acme": 1}, "unk_token": "?"}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "Whitespace"},
        "model": model,
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return str(folder)


@pytest.mark.parametrize(
    ("claim", "bias", "verdict"), [(WEAK, [0, 20, 0], "supported"), ("Acme makes pumps.", [20, 0, 0], "weak")]
)
async def test_entailment_model_moves_a_verdict_either_way(judged, tmp_path, claim, bias, verdict):
    assert (await judged(claim, NliJudge(tiny_model(tmp_path, bias)))).claims[0].verdict == verdict


async def test_rows_come_back_in_order_with_their_worst_verdict():
    claims = ["Acme has 40 staff.", "Acme makes pumps. Acme has 41 staff.", "", WEAK]
    rows = [
        ClaimRow(id=number, claim=claim, evidence=["Globex sells valves.", SOURCE])
        for number, claim in enumerate(claims)
    ]
    model = Model({"id": 3, "verdict": "unsupported"})
    said = await verify_rows(
        [*rows, ClaimRow(id="none", claim=claims[0], evidence=[])], ModelJudge(model), today=date(2026, 1, 1)
    )
    assert [(each.id, each.verdict) for each in said] == [
        (0, "supported"),
        (1, "contradicted"),
        (2, "weak"),
        (3, "unsupported"),
        ("none", "unsupported"),
    ]
    assert said[0].passage == "Acme has 40 staff."
    assert len(model.prompts) == 1


def test_oversized_row_is_refused():
    with pytest.raises(ValidationError, match="at most"):
        ClaimRow(id=1, claim="x", evidence=["x" * (MAX_EVIDENCE_CHARS + 1)])
