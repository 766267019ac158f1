"""`python -m tools.servers [NAME...]` keeps servers running; with `--install` it fetches them."""

import argparse
import signal
import sys
from contextlib import ExitStack
from importlib import import_module
from pkgutil import iter_modules

from tools import servers
from tools.processes import LaunchError, exit_on_signals, print_variables


def main() -> None:
    known = [module.name for module in iter_modules(servers.__path__) if module.name[0] != "_"]
    parser = argparse.ArgumentParser(prog="python -m tools.servers")
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(known))
    parser.add_argument("--install", action="store_true", help="fetch them, and start nothing")
    options = parser.parse_args()
    if unknown := set(options.names) - set(known):
        parser.error(f"there is no server named {min(unknown)}")
    modules = [import_module(f"{servers.__name__}.{name}") for name in options.names or known]
    if options.install:
        for module in modules:
            module.install()
        return
    exit_on_signals()
    with ExitStack() as stack:
        for module in modules:
            print_variables(stack.enter_context(module.for_tests()))
        print("The servers are up. Ctrl-C stops them and drops their data.", file=sys.stderr)
        signal.pause()


if __name__ == "__main__":
    try:
        main()
    except LaunchError as error:
        sys.exit(str(error))
