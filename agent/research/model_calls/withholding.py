"""Taking out of a prompt the retrieved text that a provider's content filter refuses."""

import re
from collections.abc import Collection, Sequence

import prompts
from agent.llm.messages import Message
from agent.research.untrusted import fence

_BLOCK = re.compile(r"<untrusted>\n.*?\n</untrusted>", re.DOTALL)
_ADDRESS = re.compile(r"^(?:https?|doc)://\S+", re.MULTILINE)


def blocks_in(messages: Sequence[Message]) -> list[str]:
    found = (
        block for message in messages if message.role != "system" for block in _BLOCK.findall(message.text)
    )
    return list(dict.fromkeys(found))


def source_of(block: str) -> str:
    addresses = _ADDRESS.findall(block)
    return addresses[0] if len(addresses) == 1 else "a list of sources"


def withhold(messages: list[Message], blocks: Collection[str]) -> None:
    """In place. The address alone is kept, since a title may be what set the filter off."""

    def replaced(found: re.Match[str]) -> str:
        block = found[0]
        return fence(f"{source_of(block)}\n{prompts.render('withheld')}") if block in blocks else block

    messages[:] = [each.model_copy(update={"text": _BLOCK.sub(replaced, each.text)}) for each in messages]
