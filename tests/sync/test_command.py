"""The sync command and its two file formats."""

import json

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from exactconley.cli import main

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
        ("EDGE_SE2 0 1 0 0 1\nEDGE_SE3:QUAT 0 1 0 0 0 0 0 0 1", "expected 2 rows"),
        ("EDGE3 0 1 0 0 0 0 0 0", "known g2o record"),
    ],
)
def test_bad_files(run, content, message):
    status, text = run(content)
    assert status == 2 and message in text
