"""However a file splits its runs, accepting our changes gives the new text and rejecting them the old."""

import random
from io import BytesIO

import docx
import pytest

from agent.export.changes import Change
from agent.export.word.markup import marked_up

WORDS = ["bridge", "1,280", "पुल", "लंबा", "café", "(east)", "it's", "40%", "R&D", "桥梁", "—", "“toll”", "3.5"]


def read(file, hidden):
    body = docx.Document(BytesIO(file)).element.body
    path = f".//w:t[not(ancestor::w:{hidden})] | .//w:delText[not(ancestor::w:{hidden})]"
    return ["".join(each.text for each in paragraph.xpath(path)) for paragraph in body.p_lst]


@pytest.mark.parametrize("seed", range(4))
def test_any_change_to_any_runs(seed):
    chance, document = random.Random(seed), docx.Document()
    changes, old, new = [], [], []
    for _ in range(25):
        befores = [f"The {' '.join(chance.choices(WORDS, k=chance.randint(1, 6)))} end." for _ in range(3)]
        afters = [
            " ".join(
                other
                for word in before.split()
                for other in chance.choice(
                    [[word]] * 5 + [[], [chance.choice(WORDS)], [chance.choice(WORDS), word]]
                )
            )
            or "Gone."
            for before in befores
        ]
        changes += [
            Change(0, 0, one, two, two, comment=("Why",)) for one, two in zip(befores, afters, strict=True)
        ]
        text, paragraph = " ".join(befores), document.add_paragraph()
        cuts = sorted(chance.sample(range(1, len(text)), 8))
        for start, end in zip([0, *cuts], [*cuts, None], strict=True):
            paragraph.add_run(text[start:end]).bold = chance.random() < 0.5
        old.append(text)
        new.append(" ".join(afters))
    document.save(saved := BytesIO())
    tracked, clean = (marked_up(saved.getvalue(), changes, is_tracked=each) for each in (True, False))
    assert read(tracked, "ins") == old
    assert read(tracked, "del") == read(clean, "del") == new


def test_a_change_that_cannot_be_placed_is_not_lost():
    document = docx.Document()
    document.add_paragraph("It has 140 lamps.")
    document.save(saved := BytesIO())
    file = marked_up(saved.getvalue(), [Change(0, 0, "Toll: 4", "Toll: 5", "Toll: 5")], is_tracked=False)
    [comment] = docx.Document(BytesIO(file)).comments
    assert (read(file, "del"), "It should read: “Toll: 5”" in comment.text) == (["It has 140 lamps."], True)
