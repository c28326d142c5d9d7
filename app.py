"""For `chainlit run app.py`: the same chat, routes and guards as `groundwire serve`."""

import logging
import sys

from agent.frontends.logs import start_logging
from agent.frontends.server.assemble import assemble
from agent.settings import ConfigError, load_settings

try:
    _settings = load_settings()
    start_logging(_settings, logging.INFO)
    assemble(_settings)
except ConfigError as _error:
    print(_error, file=sys.stderr)
    sys.exit(2)
