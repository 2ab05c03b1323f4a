"""The options of every command that takes the Brownian model."""

import argparse


def add_model_options(parser: argparse.ArgumentParser, *, estimate: bool = True) -> None:
    """Add --sigma2 and --confidence."""
    unknown = ", or `estimate` to average over it" if estimate else ""
    parser.add_argument(
        "--sigma2",
        metavar="V",
        help=f"required: the variance parameter, such as 1/16{unknown}",
    )
    parser.add_argument(
        "--confidence", default="0.95", metavar="C", help="the probability to reach (default 0.95)"
    )
