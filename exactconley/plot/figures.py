"""Making and saving matplotlib figures. matplotlib is an extra, so it is imported late."""

from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any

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


def add_legend(figure: "Figure", columns: int, size: int = 9) -> None:
    """Name each label of every panel once, below the picture."""
    named = {
        label: handle
        for axes in figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    style: Any = {"fontsize": size, "frameon": False, "columnspacing": 1.2, "handlelength": 1.6}
    figure.legend(named.values(), named, loc="outside lower center", ncols=columns, **style)


def figure_format(path: PathLike) -> str:
    """The format that a file name asks for."""
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in ("png", "svg", "pdf"):
        raise InputError(f"{path}: a figure's name must end in .png, .svg or .pdf")
    return kind


def save_figure(figure: "Figure", path: PathLike) -> None:
    """Write a figure in the format that its name asks for."""
    from matplotlib import rc_context

    buffer, kind = BytesIO(), figure_format(path)
    undated = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}[kind]
    # Journals refuse Type 3 fonts. Without dates and random ids, equal figures are equal files.
    with rc_context({"pdf.fonttype": 42, "svg.hashsalt": "exactconley"}):
        figure.savefig(buffer, format=kind, dpi=200, metadata=undated)
    write_whole(path, buffer.getvalue())
