"""The Morse graph and the lattice in Graphviz's DOT language."""

from collections.abc import Sequence

from exactconley import limits
from exactconley.dynamics.findings import Finding
from exactconley.dynamics.line.blocks import Block
from exactconley.dynamics.line.lattice import Lattice
from exactconley.dynamics.morse_graph import MorseNode, rank
from exactconley.errors import InputError
from exactconley.plot.meanings import attracts, meanings
from exactconley.progress import track


def morse_graph_dot(nodes: Sequence[MorseNode], findings: Sequence[Finding], noun: str) -> str:
    """Each node with what it holds, and an arrow to each node directly below it."""
    held, lines = meanings(nodes, findings), []
    for node in track(nodes, "DOT"):
        words = held.get(node.position, [])
        style = ", style=bold" if attracts(words) else "" if rank(node) else ", style=dashed"
        index = "no index" if node.index is None else str(node.index)
        label = "\\n".join([f"{noun} {node.position}: {node}", *words, index])
        lines.append(f'{node.position} [label="{label}"{style}]')
        lines += [f"{node.position} -> {lower}" for lower in node.directly_below]
    return digraph("morse_graph", lines)


def lattice_dot(lattice: Lattice) -> str:
    """The Hasse diagram of the blocks. An arrow takes away the tile that labels it."""
    if len(lattice.tiles) >= limits.DRAWN_BLOCKS:
        raise _too_many(lattice)
    # A block is a set of tiles that is closed downward. Bit t of a mask is tile t.
    needs = [sum(1 << lower for lower in below) for below in lattice.morse_graph]
    masks, blocks, number = [0], [Block(lattice.samples, ())], {0: 0}
    arrows = []
    for lower, mask in enumerate(masks):  # The list grows while it is read.
        for t, needed in enumerate(needs):
            if mask >> t & 1 or needed & ~mask:
                continue
            larger = mask | 1 << t
            if larger not in number:
                if len(masks) == limits.DRAWN_BLOCKS:
                    raise _too_many(lattice)
                number[larger] = len(masks)
                masks.append(larger)
                blocks.append(blocks[lower] | lattice.tiles[t].gamma)
            arrows.append(f'{number[larger]} -> {lower} [label=" {t}"]')
    return digraph("lattice", [f'{k} [label="{block}"]' for k, block in enumerate(blocks)] + arrows)


def digraph(name: str, lines: list[str]) -> str:
    body = "".join(f"  {line};\n" for line in ("node [shape=box]", *lines))
    return f"digraph {name} {{\n{body}}}\n"


def _too_many(lattice: Lattice) -> InputError:
    return InputError(
        f"the lattice of these {len(lattice.tiles):,} tiles has more than the limit of "
        f"{limits.DRAWN_BLOCKS:,} blocks to draw; export the Morse graph, which determines it"
    )
