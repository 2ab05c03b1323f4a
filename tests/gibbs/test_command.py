"""The gibbs command gives what the library gives."""

import json

import pytest

from exactconley import gibbs
from exactconley.cli import main

DATA = ["0.31", "0.79", "0.64", "0.9"]
GRID = "--step logistic --theta 3:4:11 --start 0.2,0.3 --noise-variance 0.0025"


@pytest.fixture
def run(tmp_path, capsys, monkeypatch):
    def command(options, rows=DATA, header="y"):
        (tmp_path / "orbit.csv").write_text("\n".join([header, *rows]))
        status = main(["gibbs", "orbit.csv", *options.split()])
        out, err = capsys.readouterr()
        return status, out if "--json" in options else out + err

    monkeypatch.chdir(tmp_path)
    return command


def test_json(run):
    status, printed = run(f"{GRID} --mass 3.7:3.8 --attractor-block 0.1:0.96 --period 1 --json")
    prior = gibbs.grid([f"{k}/10" for k in range(30, 41)], [0.2, 0.3])
    result = gibbs.posterior(gibbs.logistic, DATA, prior=prior, loss=gibbs.gaussian_loss(0.0025))
    document = json.loads(printed)
    assert status == 0 and document["reached"] and document["notes"] == []
    assert document["theta"]["mean"] == result.mean().to_dict()
    assert document["masses"][0]["mass"] == result.mass(theta=(3.7, 3.8)).to_dict()
    assert document["attractor_block"] == result.attractor_block([(0.1, 0.96)]).to_dict()


def test_a_wide_answer_is_undecided_and_still_drawn(run, tmp_path):
    options = "--step tent --theta 1:2 --start 0.3 --loss absolute --psi 20 --effort 500"
    status, printed = run(f"{options} --plot out.svg")
    assert status == 3 and "note: the enclosures hold" in printed
    assert "upper bound" in (tmp_path / "out.svg").read_text()


@pytest.mark.parametrize(
    "options, message",
    [
        ("--theta 3:4", "goes with another range"),
        ("--theta 3:4:x", "COUNT"),
        ("--theta 4:3:5", "lower end first"),
        ("--step logistc", "logistic, tent, ricker or a formula"),
        ("--step r*x", "use theta, x"),
        ("--psi 0", "positive"),
        ("--mass 3", "not a range"),
        ("--period 2", "needs --attractor-block"),
        ("--level 95", "above 1"),
        ("--plot out.txt", ".png"),
    ],
)
def test_bad_options(run, options, message):
    status, printed = run(f"{GRID} {options}")
    assert status == 2 and message in printed


@pytest.mark.parametrize(
    "rows, header",
    [
        (["0.31", "0.79", "", "0.9"], "y"),
        (['""', "0.79", "0.64", "0.9"], "y"),
        (["0,0.31", "1,0.79", "2,0.64", "4,0.9"], "time,y"),
    ],
)
def test_a_missing_observation_is_refused(run, rows, header):
    status, printed = run(f"{GRID} --column y", rows, header)
    assert status == 2 and "line" in printed


def test_a_step_and_a_loss_as_text(run):
    typed = GRID.replace("logistic", "theta*x*(1-x)").replace("--noise-variance 0.0025", "")
    lines = run(f"{typed} --loss 200*(x-y)^2")[1].splitlines()
    assert lines == run(GRID)[1].splitlines() and len(lines) == 9


def test_a_grid_on_which_nothing_fits_says_so_first(run):
    status, printed = run(GRID, ["0.9"] * 10)
    assert status == 3 and printed.startswith("undecided: no point of the grid fits")
    assert not json.loads(run(f"{GRID} --json", ["0.9"] * 10)[1])["fits"]
