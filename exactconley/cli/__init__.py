"""The command line. Each command is a module with ``add_arguments`` and ``run``."""

import argparse
import gc
import re
import sys
from collections.abc import Sequence
from importlib import import_module

from exactconley import progress
from exactconley.cli import status

COMMANDS = {
    "certify": "find the dynamics in measurements, and the probability that they hold",
    "prove": "prove the dynamics of a formula in one to three variables",
    "sweep": "prove how a formula's dynamics change with one or two parameters",
    "forced": "what exact samples prove for every continuous map through them",
    "suggest": "name the next places to measure",
    "verify": "re-prove everything that a certificate states",
    "simulate": "estimate a certificate's probability from random maps",
    "check": "judge another implementation's claims",
    "vectors": "write a conformance suite for other implementations",
    "band-probability": "the chance that one Brownian bridge stays in a band",
    "shift-equivalence": "decide whether two integer matrices are shift equivalent",
    "gibbs": "a certified Gibbs posterior for a noisy orbit",
    "sync": "synchronize orthogonal matrices on a graph",
}

_DESCRIPTION = """\
Find the attractors, cycles and chaos of a map, from measurements or a formula.
Each answer has a proof or a proved probability, which anyone can re-check."""

_EPILOG = """\
example:
  exactconley certify example:heart --series interval
  exactconley prove "3.2*x*(1 - x)" --box 0.1:0.9
  exactconley certify example:6.2 --sigma2 1/16

exit status: 0 done, 1 refuted, 2 bad input or another error, 3 undecided,
130 interrupted"""

# Values that argparse would take for options: -1/2, -1:1, -(x+1), -sin(x) and -x**3.
_NEGATIVE = re.compile(r"-\.?\d|-\w*\(|-[xyz]\W")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    words = list(sys.argv[1:] if arguments is None else arguments)
    if arguments is None:  # The process is ours. Frequent collections cost a tenth of a short run.
        gc.set_threshold(100_000)
    progress.start_clock()
    return status.of(lambda: _run(words))


def _run(words: list[str]) -> int:
    # A leading space makes a word a value. It comes off again after parsing.
    spaced = [f" {word}" if _NEGATIVE.match(word) else word for word in words]
    options = _parser(words[0] if words else "").parse_args(spaced)
    typed = dict(zip(spaced, words, strict=True))

    def as_typed(value: object) -> object:
        if isinstance(value, list):
            return list(map(as_typed, value))
        return typed.get(value, value) if isinstance(value, str) else value

    vars(options).update({name: as_typed(value) for name, value in vars(options).items()})
    result: int = options.run(options)
    if read := getattr(options, "read", None):
        # It ends a report, and stays out of what another program is to read.
        print(end="", flush=True)
        piped = options.json or words[0] == "suggest"
        print(read if piped else f"\n{read}", file=sys.stderr if piped else sys.stdout)
    return result


def _parser(chosen: str) -> argparse.ArgumentParser:
    layout = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(
        prog="exactconley",
        description=_DESCRIPTION,
        epilog=_EPILOG,
        formatter_class=layout,
    )
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, formatter_class=layout)
        if name == chosen:  # Importing every command would slow each of them down.
            module = import_module(f"exactconley.cli.{name.replace('-', '_')}")
            command.description = module.__doc__
            command.epilog = f"example:\n  {module.EXAMPLE}"
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser
