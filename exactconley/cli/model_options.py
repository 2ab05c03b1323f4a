"""The options of every command that takes the Brownian model."""

import argparse


def add_model_options(parser: argparse.ArgumentParser) -> None:
    """Add --sigma2 and --confidence."""
    parser.add_argument(
        "--sigma2",
        metavar="V",
        help="the variance parameter, such as 1/16, or `estimate` to average over it (required)",
    )
    parser.add_argument(
        "--confidence", default="0.95", metavar="C", help="the probability to reach (default 0.95)"
    )
