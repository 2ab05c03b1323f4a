"""The certify and suggest commands, and what all commands share."""

import json
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest

import exactconley as ec
from exactconley.cli import COMMANDS, main

LOCAL = "example:6.3 --sigma2 1/16 --block 0.2:0.4,0.6:0.8 --domain 0.2:0.8"


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda line: (main(line.split()), *capsys.readouterr())


@pytest.mark.parametrize("engine", ["auto", "mpmath", "arb"])
@pytest.mark.parametrize(
    ("options", "truth"),
    [
        ("example:6.1 --sigma2 1 --block 0:1", "0.858199185300182775969766018945722912728424"),
        ("example:6.2 --sigma2 1/16", "0.998906838967880221214482322763717504490886"),
        (
            "example:6.3 --sigma2 1/16 --block 0.2:0.4,0.6:0.8 --block 0.2:0.8",
            "0.118929500677565941856849346880251206822515",
        ),
        (LOCAL, "0.637582243408982287824202231558502391859359"),
    ],
)
def test_the_papers_examples_to_35_digits(run, options, truth, engine):
    status, out, _ = run(f"certify {options} --digits 35 --engine {engine} --json")
    enclosure = ec.Enclosure(*map(Decimal, json.loads(out)["probability"].values()))
    assert (status, Decimal(truth) in enclosure, enclosure.has_digits(35)) == (0, True, True)


def test_every_output_at_once(run):
    files = "-o c.json --plot f.svg --path-seed 1 --dot m.dot --lattice-dot l.dot"
    status, out, _ = run(f"certify {LOCAL} --edges --json {files}")
    assert (status, Path("c.json").read_text()) == (0, out)
    assert [edge["edge"] for edge in json.loads(out)["edges"]] == [3, 4, 5, 6, 7, 8]
    assert run("verify c.json")[0] == 0
    assert "<svg" in Path("f.svg").read_text()
    assert all(Path(name).read_text().startswith("digraph") for name in ("m.dot", "l.dot"))


def test_an_array_and_its_file_give_the_same_certificate(run):
    x = np.linspace(-1, 1, 3001)
    y = 0.7 * np.tanh(4 * x)
    np.savetxt("data.csv", np.c_[x, y][::-1], "%s", ";")
    _, out, _ = run("certify data.csv --sigma2 0.01 --json")
    assert json.loads(out) == ec.certify(x, y, sigma2=0.01).to_dict()
    assert run("certify data.csv --sigma2 0.01 --block -1:-0.5 --domain -1:1")[0] == 0


def test_a_file_too_long_to_be_read_as_floats_gives_the_same_digits(run):
    x = np.linspace(0, 1, 20_001)
    y = 0.5 + 0.005 * np.sin(40 * x)
    np.savetxt("data.csv", np.c_[x, y], "%s")
    assert ec.read_pairs("data.csv").columns[1].cells is not None
    _, out, _ = run("certify data.csv --sigma2 800 --block 0:1 --json")
    assert json.loads(out) == ec.certify(x, y, sigma2=800, blocks=[]).to_dict()


def test_a_missed_confidence_is_said_first(run):
    status, out, _ = run("certify example:6.1 --sigma2 1")
    assert status == 3
    assert out.startswith("Undecided")
    assert out.splitlines()[2].startswith("No lattice was found that reaches the confidence 0.95")
    assert "a confidence of 0.858 or less" in out
    status, out, err = run("certify example:6.1 --sigma2 1 --json")
    assert (status, json.loads(out)["reached"], "What would" in err) == (3, False, True)


def test_the_report_rounds_outward_and_states_its_assumptions(run):
    _, out, _ = run(f"certify {LOCAL}")
    words = " ".join(out.split())
    assert "With probability at least 0.637582, the map has" in words
    assert "samples are exact" in words
    assert "Brownian bridge with sigma2 = 1/16" in words
    assert "far rougher" in words
    assert "far rougher" in run(f"certify {LOCAL} --json")[2]


def test_tightened_and_requested_results(run):
    base = "certify example:6.1 --sigma2 1/400"
    assert "Tightened" in run(base)[1]
    assert json.loads(run(f"{base} --tightened --json")[1])["domain"] == [["0.4", "0.6"]]
    asked = "certify example:6.3 --sigma2 1/16 --confidence 0.8 --trade-off --largest-sigma2"
    both = json.loads(run(f"{asked} --json")[1])
    assert list(both) == ["certificate", "trade_off", "largest_sigma2"]
    ec.verify(both["trade_off"][0])
    assert "[0.6375, 0.6376]" in run(asked)[1]


def test_the_report_adds_chaos_that_the_indices_miss(run):
    x = np.linspace(0.01, 0.99, 500)
    np.savetxt("data.csv", np.c_[x, 3.9 * x * (1 - x)])
    assert "The samples alone force chaos" in run("certify data.csv --sigma2 1/100")[1]
    assert "force chaos" not in run("certify example:6.2 --sigma2 1/16")[1]


def test_long_ends_are_rounded_outward_and_orbits_share_a_line(run):
    x = np.linspace(0.02, 0.99, 32_769)
    samples = ec.Samples.of(x, 3.835 * x * (1 - x))
    for n in range(1, 32_768, 999):
        low, high = map(Decimal, samples.sketch((n, n + 1))[1:-1].split(","))
        assert samples.x[n - 1] < low <= samples.x[n] < samples.x[n + 1] <= high < samples.x[n + 2]
    np.savetxt("data.csv", np.c_[x, samples.y.floats])
    _, out, _ = run("certify data.csv --sigma2 1/400")
    assert "orbits of least periods 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12 *" in out
    assert max(map(len, out.splitlines()[1:-1])) < 140


def test_a_large_tiling_is_summarised(run):
    x = np.linspace(0, 1, 501)
    np.savetxt("data.csv", np.c_[x, 0.501 + 0.3 * np.tanh(8 * (x - 0.5))])
    status, out, _ = run("certify data.csv --sigma2 1/400 --finest")
    assert (status, "3 with a nontrivial index" in out, out.count("\n") < 60) == (0, True, True)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("example:6.2 --sigma2 0", "must be positive"),
        ("example:6.2 --sigma2 1 --block 0.4:0.6", "edge 5, [0.4, 0.5]"),
        ("example:6.2 --sigma2 1 --block 0:0.45", "the nearest: 0.4 and 0.5"),
        ("example:6.2 --sigma2 1 --block 0-0.4", "--block"),
        ("example:6.2 --sigma2 1 --block 0:0.4 --domain 0.6:1", "not inside the domain"),
        ("example:6.2 --sigma2 1 --confidence 95", "between 0 and 1"),
        ("example:6.2 --sigma2 1 --digits 1000000", "digits"),
        ("example:6.2 --sigma2 1 --plot figure.gif", ".png, .svg or .pdf"),
        ("example:6.1 --sigma2 estimate --edges -o old.json", "known sigma2"),
        ("twice.csv --sigma2 1", "twice.csv, line 3"),
        ("leaves.csv --sigma2 1 -o old.json", "no block exists"),
        ("leaves.csv --sigma2 1 -o ./leaves.csv", "would destroy the input"),
        ("missing.csv --sigma2 1", "cannot be read"),
    ],
)
def test_bad_input(run, options, words):
    Path("twice.csv").write_text("0,0.5\n1,0.5\n0,0.6\n")
    Path("leaves.csv").write_text("0,0\n1,2\n2,0\n")
    Path("old.json").write_text("old")
    status, out, err = run(f"certify {options}")
    assert (status, out, Path("old.json").read_text()) == (2, "", "old")
    assert words in err


@pytest.mark.parametrize(
    "command",
    [
        "certify data.svg --sigma2 1 --dot",
        "forced data.svg -o",
        "forced --series data.svg -o",
        "gibbs data.svg --step tent --theta 1 --start 0.5 --loss squared --plot",
        "sync data.svg --plot",
    ],
)
def test_no_command_writes_over_its_input(run, command):
    content = "0.1\n0.5\n0.3\n" if "--series" in command else "0,0.5\n1,0.5\n"
    Path("data.svg").write_text(content)
    status, _, err = run(f"{command} ./data.svg")
    assert (status, Path("data.svg").read_text()) == (2, content)
    assert "would destroy the input" in err


def test_suggest_prints_places_as_text_or_json(run):
    _, out, _ = run("suggest example:6.3 --sigma2 1/16 -k 3")
    assert list(map(float, out.split())) == ec.suggest(
        *ec.read_pairs("example:6.3"), sigma2="1/16", count=3
    )
    assert json.loads(run("suggest example:6.3 --sigma2 1/16 -k 3 --json")[1]) == {
        "places": out.split()
    }


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_every_help_has_an_example(command, capsys):
    with pytest.raises(SystemExit):
        main([*command.split(), "--help"])
    assert f"example:\n  exactconley {command}" in capsys.readouterr().out


def test_the_main_job_loads_no_heavy_library():
    script = (
        "import sys; from exactconley.cli import main\n"
        "main(['certify', '-', '--sigma2', '1/16'])\n"
        "heavy = {'scipy', 'sympy', 'matplotlib', 'hypothesis', 'exactconley.models.tensor'}\n"
        "sys.exit(' '.join(heavy & set(sys.modules)) or 0)"
    )
    data = "x y\n0 0.5\n1 0.5\n2 2.5\n3 2.5\n"
    done = subprocess.run(
        [sys.executable, "-c", script], input=data, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert "bistability" in done.stdout
