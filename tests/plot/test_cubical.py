"""The figure of Morse sets on a grid says what the result says."""

import re

import numpy as np
import pytest

import exactconley as ec
from exactconley.plot.cubical import morse_figure
from exactconley.plot.morse import MorseDiagram

colors = pytest.importorskip("matplotlib.colors")


def nodes(figure):
    [axes] = [each for each in figure.axes if each.get_label() == "g"]
    boxed = [text for text in axes.texts if text.get_bbox_patch()]
    return {t.get_text(): colors.to_hex(t.get_bbox_patch().get_edgecolor()) for t in boxed}


def test_a_set_lies_where_it_should_in_the_colour_of_its_node():
    graph = ec.prove("-tanh(2*x), y/2 + 0.5", [(-1.5, 1.5), (0, 4)], cells=64).graph
    diagram = MorseDiagram.of(graph.morse_sets, graph.findings, "set")
    figure = morse_figure(graph, diagram, ["a$", "$b^$"], samples=np.array([[0.5, 3.0]]))
    figure.draw_without_rendering()  # A user's dollar signs stay text.
    colour = {re.sub(r"^\d+: ", "", words): c for words, c in nodes(figure).items()}
    picture = figure.axes[0].images[0].get_array()

    def at(x, y):
        return colors.to_hex(picture[int(y * 16), int((x + 1.5) / 3 * 64)] / 255)

    assert at(0.957, 1) == at(-0.957, 1) == colour["attractor, period 2\n$H_0$: $x^{2} - 1$"]
    assert at(0, 1) == colour["fixed point\n$H_1$: $x + 1$"] != at(0.957, 1)
    assert at(0.957, 3) == "#ffffff"
    assert figure.axes[0].collections[-1].get_offsets().tolist() == [[0.5, 3]]


def test_like_sets_share_a_node_when_there_are_many():
    figure = ec.prove("x + 0.1*sin(9*x)", [(-2.6, 2.6)], cells=512).plot()
    headings = sorted(words.split("\n")[0] for words in nodes(figure))
    assert headings == ["7 sets: fixed point", "8 sets: attractor"]


def test_three_projections():
    figure = ec.prove("x/2, y/2 + 1, z/2 + 2", [(-1, 1), (1, 3), (3, 5)], cells=16).plot()
    panels = [axes for axes in figure.axes if axes.images]
    assert [(a.get_xlabel(), a.get_ylabel(), a.get_ylim()) for a in panels] == [
        ("x", "y", (1, 3)),
        ("x", "z", (3, 5)),
        ("y", "z", (3, 5)),
    ]


@pytest.mark.parametrize("formula", ["x + 1, y", "x/2, y/2"])
def test_a_graph_of_one_node_or_none_takes_no_room(formula):
    result = ec.prove(formula, [(-0.4, 0.4)] * 2, cells=8)
    figure = result.plot()
    assert len(figure.axes) == 1
    assert figure.get_suptitle().split() == str(result.verdict).split()


def test_dot():
    result = ec.prove("tanh(2*y), -tanh(2*x)", [(-1.5, 1.5)] * 2, cells=32, effort=0)
    dot = result.morse_graph_dot()
    arrows = {(int(a), int(b)) for a, b in re.findall(r"(\d+) -> (\d+)", dot)}
    assert arrows == {(s.position, lower) for s in result.morse_sets for lower in s.directly_below}
    assert r'\nattractor, period 4\nH0: x^4 - 1", style=bold' in dot
