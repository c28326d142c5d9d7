"""Three paragraphs on the stand-in web's pages, for the tests of a text that is shown as it is written."""

import json
from collections import namedtuple

from tests.servers.model import fetch

Event = namedtuple("Event", "id kind data")


def events_in(lines):
    """Server-Sent Events, as they arrive."""
    fields = {}
    for line in lines:
        name, _, value = line.partition(": ")
        fields[name] = value
        if not line and "data" in fields:
            yield Event(fields["id"], fields["event"], json.loads(fields.pop("data")))


class Story:
    def __init__(self, web_url):
        self.read = fetch(*(f"{web_url}/{name}" for name in ("bridge", "tunnel", "ferry")))
        self.bridge = f"The Karsund Bridge is 1,280 metres long ([source]({web_url}/bridge))."
        self.tunnel = f"The Velmar Tunnel is 2,560 metres long ([source]({web_url}/tunnel))."
        self.wrong_tunnel = self.tunnel.replace("2,560", "9,100")
        self.ferry = f"A crossing on the Ostby Ferry takes 35 minutes ([source]({web_url}/ferry))."
        self.whole = "\n\n".join([self.bridge, self.tunnel, self.ferry])
