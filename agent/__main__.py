"""`python -m agent` is the `groundwire` command."""

from agent.frontends.cli.main import main

main()
