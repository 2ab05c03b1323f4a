"""Advice that a command prints is followed, and leads further than before."""

import re

import numpy as np
import pytest
from plain_spline import noisy, orbit

from exactconley.cli import main


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(line, *columns):
        if columns:
            np.savetxt("data", np.column_stack(columns), "%s", ",")
        status = main(line.split())
        return status, " ".join("".join(capsys.readouterr()).split())

    return run


def hump(x):
    return 0.8 * np.sin(np.pi * x)


@pytest.mark.parametrize("command", ["certify", "suggest", "forced"])
def test_the_example_that_is_offered(run, command):
    (example,) = re.findall("or try (.*)", run(command)[1])
    assert run(f"{command} {example}")[0] == 0


def test_a_series_in_place_of_two_columns(run):
    assert "use `--series`" in run("certify example:heart")[1]
    assert run("certify example:heart --series")[0] == 0


def test_the_places_that_suggest_names(run):
    x, y = noisy(lambda x: 0.5 + 0 * x, 0.3, 0.7, 8, 0.1)
    status, out = run("certify data --confidence 0.999", x, y)
    assert status == 3 and "`exactconley suggest`" in out
    more = np.array(run("suggest data --confidence 0.999 --count 30")[1].split()[:30], float)
    measured = 0.5 + 0.1 * np.random.default_rng(99).normal(size=30)
    assert run("certify data --confidence 0.999", np.r_[x, more], np.r_[y, measured])[0] == 0


def test_a_wider_range(run):
    status, out = run("certify data", *noisy(hump, 0.1, 0.5, 40, 0.01))
    assert status == 3 and "a wider range of x" in out
    assert run("certify data", *noisy(hump, 0.1, 0.85, 40, 0.01))[0] == 0


def test_a_stray_sample(run):
    x, y = noisy(hump, 0, 1, 100, 0.02)
    assert "(0.5, -999)" in run("certify data", np.r_[x, 0.5], np.r_[y, -999])[1]
    assert "period 2" in run("certify data", x, y)[1]


def test_more_samples_where_the_map_is_only_steep(run):
    def steep(x):
        return 0.5 + 0.6 * np.tanh(300 * (0.5 - x))

    x = np.linspace(0, 1, 40)
    status, out = run("certify data", x, steep(x))
    ((lo, hi),) = re.findall(r"more samples in \[(\S+), (\S+)\], if the map is only steep", out)
    x = np.r_[x, np.linspace(float(lo), float(hi), 200)]
    assert status == 3 and "the only fixed point" in run("certify data", x, steep(x))[1]


def test_too_few_samples(run):
    x = np.array([0.1, 0.3, 0.5, 0.7, 0.9, 0.2])
    assert "at least 6, or give sigma2" in run("certify data", x[:5], 0.3 + x[:5] / 3)[1]
    assert run("certify data --sigma2 0.01")[0] == run("certify data", x, 0.3 + x / 3)[0] == 0


@pytest.mark.parametrize("options", ["--sigma2 1", "--sigma2 estimate"])
def test_a_repeated_x(run, options):
    assert "without sigma2" in run(f"certify example:heart --series {options}")[1]
    assert run("certify example:heart --series")[0] == 0


@pytest.mark.parametrize(
    ("unit", "origin", "advice"),
    [(1e-60, 0, "change their units"), (1e60, 0, "change their units"), (1, 1e10, "subtract")],
)
def test_other_units(run, unit, origin, advice):
    x, y = (origin + unit * column for column in noisy(hump, 0, 1, 60, 0.01))
    status, out = run("certify data", x, y)
    assert status == 2 and advice in out
    assert "period 2" in run("certify data", (x - origin) / unit, (y - origin) / unit)[1]


def test_runs_that_two_columns_name(run, tmp_path):
    values = orbit(3.2, 20, disturbed=0.01)[0]
    rows = (f"{a},{b},{t},{v}\n" for a in "pq" for b in "12" for t, v in enumerate(values))
    (tmp_path / "data").write_text("site,plot,time,v\n" + "".join(rows))
    assert "--group for each column" in run("certify data --series v --group plot")[1]
    assert "4 groups" in run("certify data --series v --group plot --group site")[1]


def test_each_way_to_reach_the_confidence_with_bridges(run):
    command = "certify example:6.1 --sigma2"
    status, out = run(f"{command} 1")
    (level,), (sigma2,) = (
        re.findall(f"a {name} of (\\S+) or", out) for name in ("confidence", "sigma2")
    )
    assert (status, run(f"{command} 1 --confidence {level}")[0]) == (3, 0)
    assert run(f"{command} {sigma2}")[0] == run("suggest example:6.1 --sigma2 1")[0] == 0


def test_the_command_that_shows_forced_chaos(run):
    x = np.linspace(0, 1, 60)
    out = run("certify data --sigma2 0.001 --space 0:1", x, 3.9 * x * (1 - x))[1]
    (entropy,) = re.findall(r"`exactconley forced`\): entropy at least (\d\.\d\d)", out)
    status, out = run("forced data")
    assert status == 0 and entropy in out


@pytest.mark.parametrize(
    ("refused", "advice", "accepted"),
    [
        ("x**1001 --box=0.1:0.9", "use exp and log", "exp(1001*log(x)) --box=0.1:0.9"),
        ("x/2 --box=-1:1 --cells 33554432", "give fewer", "x/2 --box=-1:1 --cells 16777216"),
        ("x/2 --box=-1e200:1e200", "change the units", "x/2 --box=-1:1"),
    ],
)
def test_advice_on_formulas(run, refused, advice, accepted):
    status, out = run(f"prove {refused}")
    assert (status, advice in out, run(f"prove {accepted}")[0] != 2) == (2, True, True)
