"""Results do not depend on the caller's settings or threads, and they pickle."""

import decimal
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import flint
import mpmath
import numpy as np
import pytest
from plain_model import few_steps, paper

import exactconley as ec


def everything():
    certificate = paper("6.3 local", digits=30)
    return (
        certificate.to_dict(edges=True),
        repr(certificate),
        certificate.weakest(),
        paper("6.1", sigma2="estimate").to_dict(),
        str(ec.band_probability(np.float32(0.3), 0.6, 0, 1, variance=decimal.Decimal("1E6")).stay),
        ec.simulate(certificate.to_dict(), draws=100, seed=1),
    )


def test_the_callers_settings_are_neither_used_nor_changed(monkeypatch):
    few_steps(monkeypatch)
    expected = everything()
    for context in (mpmath.mp, mpmath.iv, flint.ctx):
        monkeypatch.setattr(context, "prec", 7)
    signals = list(decimal.getcontext().traps)
    harsh = decimal.Context(2, decimal.ROUND_UP, -3, 3, capitals=1, clamp=1, traps=signals)
    with decimal.localcontext(harsh) as context, np.printoptions(legacy="1.13", precision=1):
        assert everything() == expected
        assert context.prec == 2 and not any(context.flags.values())
    assert (mpmath.mp.prec, mpmath.iv.prec, flint.ctx.prec) == (7, 7, 7)


def test_threads_with_different_digits_get_what_they_would_alone():
    def stay(digits):
        return ec.band_probability(0.3, 0.6, 0, 1, variance="1/3", digits=digits).stay

    digits, before, usual = [3, 200, 15, 60] * 6, flint.ctx.prec, sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            together = list(pool.map(stay, digits))
    finally:
        sys.setswitchinterval(usual)
    assert together == list(map(stay, digits[:4])) * 6
    assert flint.ctx.prec == before


@pytest.mark.parametrize("sigma2", ["1/16", "estimate"])
def test_results_pickle(sigma2, monkeypatch):
    few_steps(monkeypatch)
    certificate = paper("6.1", sigma2=sigma2, blocks="finest")
    stored = certificate.to_dict()
    assert pickle.loads(pickle.dumps(certificate)).to_dict() == stored
    for result in (
        ec.band_probability(0, 0, -1, 1, variance=1),
        ec.simulate(certificate, draws=10, seed=0),
        certificate.tiles[0].index,
    ):
        assert pickle.loads(pickle.dumps(result)) == result


def test_certifying_loads_no_heavy_library():
    code = (
        "import sys, exactconley as ec\n"
        "ec.certify([0, 1], [0.5, 0.5], sigma2=1, blocks=[])\n"
        "print(*{'sympy', 'scipy', 'matplotlib'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "\n"
