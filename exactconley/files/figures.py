"""Making and saving matplotlib figures. matplotlib is an extra, so it is imported late."""

from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

from exactconley.errors import InputError
from exactconley.files.storage import PathLike, write_whole

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442")


def new_figure(width: float, height: float) -> "Figure":
    """An empty figure, in inches, that needs no display and leaves pyplot alone."""
    try:
        from matplotlib.figure import Figure
    except ImportError:
        raise InputError("plots need matplotlib; run: pip install matplotlib") from None
    return Figure(figsize=(width, height), layout="constrained")


def figure_format(path: PathLike) -> str:
    """The format that a file name asks for."""
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in ("png", "svg", "pdf"):
        raise InputError(f"{path}: a figure's name must end in .png, .svg or .pdf")
    return kind


def save_figure(figure: "Figure", path: PathLike) -> None:
    """Write a figure in the format that its name asks for."""
    buffer = BytesIO()
    figure.savefig(buffer, format=figure_format(path), dpi=200)
    write_whole(path, buffer.getvalue())
