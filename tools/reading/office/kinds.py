"""Which office format some bytes are in. Each reader is imported when it is first needed."""

from tools.errors import ToolError
from tools.reading.office.package import Package
from tools.reading.parsed import Parsed

_SAVE_AS = "Save it as PDF, DOCX, XLSX or PPTX."


def read_archive(data: bytes, keep_links: bool) -> Parsed:
    package = Package(data)
    main = package.main_part
    if main.startswith("word/"):
        from tools.reading.office.word import read_docx

        return read_docx(package, keep_links)
    if main.startswith("ppt/"):
        from tools.reading.office.slides import read_pptx

        return read_pptx(package, keep_links)
    if main.startswith("xl/") and main.endswith(".xml"):
        from tools.reading.office.excel import read_xlsx

        return read_xlsx(data, package)
    if "mimetype" in package.names and b"opendocument.spreadsheet" in package.archive.read("mimetype"):
        from tools.reading.office.opendocument import read_ods

        return read_ods(package)
    raise ToolError(
        "unreadable", f"This is an archive, or an office file of a kind that is not read. {_SAVE_AS}"
    )


def read_compound_file(data: bytes) -> Parsed:
    """The container of Office before 2007, and of any later file that has a password."""

    def has_stream(name: str) -> bool:
        return f"{name}\0".encode("utf-16-le") in data

    if has_stream("EncryptedPackage"):
        raise ToolError("unreadable", "The file needs a password. Save a copy without one.")
    if (
        has_stream("WordDocument")
        or has_stream("PowerPoint Document")
        or not (has_stream("Workbook") or has_stream("Book"))
    ):
        raise ToolError(
            "unreadable", f"This is an old Office format that is not read, or it is damaged. {_SAVE_AS}"
        )
    from tools.reading.office.excel import read_xls

    return read_xls(data)
