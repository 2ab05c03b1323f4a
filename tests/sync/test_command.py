"""The sync command and its two file formats."""

import json
from fractions import Fraction

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from exactconley import InputError, limits, sync
from exactconley.cli import main
from exactconley.files import documents
from exactconley.plot.sync import plot_parts, pose_positions
from exactconley.sync import graph_files

TRIANGLE = [[1, 2, 1, [[1]]], [2, "$x", 0.5, [[1]]], ["$x", 1, "1/2", [[-1]]]]


@pytest.fixture
def run(tmp_path, capsys):
    def command(content, *options):
        (tmp_path / "graph").write_text(content, encoding="utf-8")
        status = main(["sync", str(tmp_path / "graph"), *options])
        return status, "".join(capsys.readouterr())

    return command


def test_each_json_layout_gives_the_same_report(run):
    objects = [dict(zip(("i", "j", "weight", "matrix"), edge, strict=True)) for edge in TRIANGLE]
    objects[0].update(i="1", j=2.0)
    texts = [json.dumps(TRIANGLE), "\ufeff\n" + json.dumps({"edges": objects})]
    [(status, text)] = {run(content, "--json") for content in texts}
    report = json.loads(text)
    assert (status, report["vertices"], report["betti"]) == (0, [1, 2, "$x"], [0, 0])
    assert report["synchronizable"] is False and set(report["cycle"]) == {1, 2, "$x"}
    assert 0.5 <= float(report["frustration"]["upper"]) < 0.5 + 1e-12


@pytest.mark.parametrize("d", [2, 3])
def test_g2o_poses_are_recovered(run, d):
    vectors = np.random.default_rng(0).normal(size=(3, 3)) * ([0, 0, 1] if d == 2 else 1)
    poses, lines = Rotation.from_rotvec(vectors), ["# poses", "VERTEX_SE2 10 0 0 0", "FIX 10"]
    for i, j in [(0, 1), (1, 2), (2, 0), (0, 1)]:
        turn = poses[i].inv() * poses[j]
        numbers = [7, 8, turn.as_rotvec()[2], *[1] * 6]
        if d == 3:
            numbers = [7, 8, 9, *turn.as_quat(), *[1] * 21]
        kind = "EDGE_SE2" if d == 2 else "EDGE_SE3:QUAT"
        lines.append(" ".join(map(str, [kind, 10 * i + 10, 10 * j + 10, *numbers])))
    report = json.loads(run("\r\n".join(lines), "--json")[1])
    assert report["vertices"] == [10, 20, 30] and report["frustration"]["lower"] == "0"
    assert len(report["estimates"]["residuals"]) == 4
    relative = (poses[0].inv() * poses).as_matrix()[:, :d, :d]
    assert np.allclose(np.array(report["estimates"]["potential"]).mT, relative)


def test_g2o_poses_are_never_mirrored(run):
    # The three half turns add up to -I, which a reflection would follow, for a frustration of 2/3.
    lines = [f"EDGE_SE3:QUAT 0 1 0 0 0 {axis} 0" for axis in ("1 0 0", "0 1 0", "0 0 1")]
    report = json.loads(run("\n".join(lines), "--json")[1])
    lower, upper = map(Fraction, report["frustration"].values())
    assert lower <= Fraction(8, 9) <= upper < lower + Fraction(1, 10**10)
    assert np.allclose(np.linalg.det(report["estimates"]["potential"]), 1)


def test_unknown_g2o_records_are_skipped_and_named(run):
    ring = "".join(f"EDGE_SE2 {v} {(v + 1) % 3} 1 0 0.1\n" for v in range(3))
    status, text = run(ring + "VERTEX_XY 9 1 1\nEDGE_BEARING_SE2_XY 0 9 0.5 100")
    assert status == 0 and text.startswith(run(ring)[1]) and "SO(2)" in text
    assert "skipped 2 of" in text and "'EDGE_BEARING_SE2_XY'" in text


@pytest.mark.parametrize("stated", [True, False])
def test_a_pose_graph_is_drawn_at_its_poses(tmp_path, stated):
    corners, quarter = [[0, 0], [2, 0], [2, 1], [0, 1]], np.pi / 2
    lines = [f"EDGE_SE2 {v} {(v + 1) % 4} {2 - v % 2} 0 {quarter}" for v in range(4)]
    if stated:
        corners = [[x + 5, y] for x, y in corners]
        lines += [f"VERTEX_SE2 {v} {x} {y} 0" for v, (x, y) in enumerate(corners)]
    (tmp_path / "poses").write_text("\n".join(lines))
    source = graph_files.read_graph(tmp_path / "poses")
    graph = sync.Connection(source.edges, rotations=True)
    axes = plot_parts(graph, None, pose_positions(graph, source)).axes[0]
    assert np.allclose(axes.collections[1].get_offsets(), corners)


@pytest.mark.parametrize(
    ("edge", "whole"),
    [
        ("EDGE_SE2 %d %d 0 0 0 #", "%s"),
        ('[%d, "%d", 1, [[1]]]', "[%s]"),
        ('{"i": %d, "j": %d, "weight": 1, "matrix": [[1]]}', '{"edges": [%s]}'),
    ],
)
def test_too_many_vertices_are_refused_before_parsing(run, monkeypatch, edge, whole):
    content = whole % ",\n".join(edge % (v, v + 1) for v in range(5))
    monkeypatch.setattr(limits, "GRAPH_VERTICES", 6)
    assert run(content)[0] == 0
    monkeypatch.setattr(limits, "GRAPH_VERTICES", 5)
    assert "the graph is past the limit of 5 vertices" in run(content)[1]


def test_json_too_large_for_memory_is_refused_unread(tmp_path, monkeypatch):
    (tmp_path / "graph.json").write_text(json.dumps(TRIANGLE), encoding="utf-8")
    monkeypatch.setattr(documents, "_PIECE", 8)
    monkeypatch.setattr(documents, "_least_overhead", lambda _: 10**18)
    monkeypatch.delattr(graph_files, "read_text")
    with pytest.raises(InputError, match="reading it needs at least"):
        graph_files.read_graph(tmp_path / "graph.json")


def test_parts_and_plot(run, tmp_path):
    status, text = run(json.dumps(TRIANGLE), "--parts", "2", "--plot", str(tmp_path / "parts.svg"))
    assert status == 0 and "part 1: 1 of the vertices" in text
    assert "<!-- $x -->" in (tmp_path / "parts.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no edges"),
        ('{"links": []}', "expected"),
        ("[[0, 1, [[1]]]]", "edge 0: give the four fields"),
        ("[[0, 1.5, 1, [[1]]]]", "whole number or a string"),
        ("[[7, 7, 1, [[1]]]]", "edge 0 (7, 7): a self-loop"),
        ("EDGE_SE2 0 1 0 0 0,5", "line 1: EDGE_SE2 takes"),
        ("EDGE_SE2 0 1 0 0 nan", "line 1: EDGE_SE2 takes"),
        ("\nEDGE_SE2 0 1 0 0", "line 2: EDGE_SE2 takes"),
        ("EDGE_SE3:QUAT 0 1 0 0 0 0 0 0 0", "length 0"),
        ("EDGE_SE2 0 1 0 0 1\nEDGE_SE3:QUAT 0 1 0 0 0 0 0 0 1", "give 2 rows"),
        ("EDGE3 0 1 0 0 0 0 0 0", "no edges, only lines that start with 'EDGE3'"),
    ],
)
def test_bad_files(run, content, message):
    status, text = run(content)
    assert status == 2 and message in text
