"""How an expected failure travels inside the package. `Web` turns it into a `Failure` value."""


class ToolError(Exception):
    def __init__(self, cause: str, message: str) -> None:
        super().__init__(message)
        self.cause = cause
        self.message = message


class DeadLink(ToolError):
    """The host at `url` answered 404 or 410, or refused the connection."""

    def __init__(self, url: str, message: str) -> None:
        super().__init__("unreachable", message)
        self.url = url
