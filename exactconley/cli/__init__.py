"""The command line. Each command is a module with ``add_arguments`` and ``run``."""

import argparse
import os
import re
import sys
from collections.abc import Sequence
from importlib import import_module

from exactconley import progress
from exactconley.cli import status
from exactconley.errors import InputError

COMMANDS = {
    "certify": "find the dynamics in samples, and the probability that they hold",
    "verify": "re-prove everything that a certificate states",
    "simulate": "estimate a certificate's probability from random paths",
    "band-probability": "the chance that one Brownian bridge stays in a band",
    "forced": "what the samples prove for every continuous map through them",
    "suggest": "name the next places to measure",
    "check": "judge another implementation's claims",
    "vectors": "write a conformance suite for other implementations",
    "shift-equivalence": "decide whether two integer matrices are shift equivalent",
    "gibbs": "a certified Gibbs posterior for a noisy orbit",
    "sync": "synchronize orthogonal matrices on a graph",
}

_EPILOG = """example:
  exactconley certify example:6.2 --sigma2 1/16

exit status: 0 done, 1 refuted, 2 bad input, 3 undecided"""


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    words = list(sys.argv[1:] if arguments is None else arguments)
    progress.start_clock()
    try:
        options = _parser(words[0] if words else "").parse_args(words)
        result: int = options.run(options)
        sys.stdout.flush()
        return result
    except InputError as error:
        print(f"exactconley: {error}", file=sys.stderr)
        return status.BAD_INPUT
    except MemoryError:
        print("exactconley: out of memory; use a smaller input", file=sys.stderr)
        return status.BAD_INPUT
    except KeyboardInterrupt:
        print("exactconley: interrupted", file=sys.stderr)
        return status.INTERRUPTED
    except BrokenPipeError:
        # The reader has gone, as after `| head`; keep the flush at exit quiet too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return status.INTERRUPTED


def _parser(chosen: str) -> argparse.ArgumentParser:
    layout = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(
        prog="exactconley",
        description="Certified dynamics from samples of a one-dimensional map.",
        epilog=_EPILOG,
        formatter_class=layout,
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, formatter_class=layout)
        if name == chosen:  # Importing every command would slow each of them down.
            module = import_module(f"exactconley.cli.{name.replace('-', '_')}")
            command.description = module.__doc__
            command.epilog = f"example:\n  {module.EXAMPLE}"
            # argparse takes -1/2 and -1:1 for options unless told that they are values.
            command._negative_number_matcher = re.compile(r"-\.?\d")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser
