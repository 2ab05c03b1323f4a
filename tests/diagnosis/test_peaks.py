"""Peaks, against the known maxima of a signal and against Lorenz's map."""

import numpy as np
import pytest

import exactconley as ec
from exactconley.cli import main


def swelling(t):
    return (1 + t / 200) * np.sin(t)


@pytest.mark.parametrize(("step", "noise", "error"), [(0.7, 0, 0.003), (0.05, 0.1, 0.08)])
def test_each_peak_is_found_once_and_between_the_samples(step, noise, error):
    t = np.arange(-3, 20 * np.pi + 6, step)
    signal = swelling(t) + noise * np.random.default_rng(0).normal(size=len(t))
    true = [swelling(np.linspace(1, 2, 1001) + 2 * np.pi * k).max() for k in range(11)]
    assert ec.peaks(signal).values.floats == pytest.approx(true, abs=error)


def test_no_peak_follows_another_across_a_gap():
    signal = swelling(np.arange(0, 40, 0.1))
    signal[200:210] = np.nan
    assert [len(run) for run in ec.peaks(signal).runs()] == [3, 2]


def test_a_signal_without_peaks_is_refused():
    with pytest.raises(ec.InputError, match="no two successive peaks"):
        ec.peaks(np.arange(100))


def test_lorenz_is_sent_to_its_peaks_which_are_chaotic(tmp_path, capsys):
    (x, y, z), heights = (1.0, 1.0, 20.0), []
    for _ in range(40_000):
        x, y, z = (
            x + 0.02 * (y - x),
            y + 0.002 * (x * (28 - z) - y),
            z + 0.002 * (x * y - 8 * z / 3),
        )
        heights.append(z)
    np.savetxt(path := tmp_path / "z.txt", heights[4000::10], "%.2f")
    assert main(["certify", str(path), "--series"]) == 3
    assert "successive peaks, with `--peaks`" in capsys.readouterr().out
    assert main(["certify", str(path), "--series", "--peaks"]) == 0
    assert "is chaotic" in capsys.readouterr().out.splitlines()[0]
