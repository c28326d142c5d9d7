"""The zip archive of XML parts that every modern office file is."""

import io
import posixpath
import zipfile
from typing import Any

from lxml import etree

from tools.errors import ToolError
from tools.limits import MAX_UNZIPPED_BYTES

_PARSER = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)


class Package:
    def __init__(self, data: bytes) -> None:
        try:
            self.archive = zipfile.ZipFile(io.BytesIO(data))
        except zipfile.BadZipFile as error:
            raise ToolError("unreadable", "The file is damaged or incomplete.") from error
        members = self.archive.infolist()
        # zipfile never gives more of a member than its stated size.
        if sum(member.file_size for member in members) > MAX_UNZIPPED_BYTES:
            raise ToolError(
                "too_large", f"Unpacked, it is over the limit of {MAX_UNZIPPED_BYTES // 10**6} MB."
            )
        if any(member.flag_bits & 1 for member in members):
            raise ToolError("unreadable", "The archive needs a password.")
        self.names = set(self.archive.namelist())

    def xml(self, name: str) -> Any:
        """A part's root, or an empty element if there is no such part."""
        return (
            etree.fromstring(self.archive.read(name), _PARSER)
            if name in self.names
            else etree.Element("none")
        )

    def relations(self, name: str) -> dict[str, tuple[str, str]]:
        """What a part refers to, by id: the kind, and a part's name or an outside address."""
        folder, file = posixpath.split(name)
        found = {}
        for relation in self.xml(posixpath.join(folder, "_rels", f"{file}.rels")):
            target = relation.get("Target", "")
            if relation.get("TargetMode") != "External":
                target = posixpath.normpath(posixpath.join(folder, target)).lstrip("/")
            found[relation.get("Id")] = (relation.get("Type", "").rpartition("/")[2], target)
        return found

    def related(self, name: str, kind: str) -> list[str]:
        return [target for each, target in self.relations(name).values() if each == kind]

    @property
    def main_part(self) -> str:
        return next(iter(self.related("", "officeDocument")), "")

    @property
    def title(self) -> str:
        return self.xml("docProps/core.xml").findtext("{*}title") or ""


def tag_of(element: Any) -> str:
    """Without its namespace, in which the strict and the usual form of these files differ."""
    return str(element.tag).rpartition("}")[2]


def attribute(element: Any, name: str) -> str:
    """The value of a namespaced attribute, or ""."""
    values = () if element is None else element.attrib.items()
    return next((value for key, value in values if key.endswith(f"}}{name}")), "")
