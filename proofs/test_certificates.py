"""Stored certificates that the checker proves: the paper's four, and one of each other format."""

from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import pytest

import exactconley as ec
from exactconley.files.documents import read_json

FOLDER = Path(__file__).parent / "certificates"
# The figure that the paper prints, and the true value to 20 places.
FIGURES = {
    "6.1": ("0.8586", "0.85819918530018277597"),
    "6.2": ("0.9989", "0.99890683896788022121"),
    "6.3": ("0.1199", "0.11892950067756594186"),
    "6.3-local": ("0.6283", "0.63758224340898228782"),
}


@pytest.mark.parametrize("name", FIGURES)
def test_the_certificate_proves_the_true_value_for_the_papers_samples(name):
    document = read_json(FOLDER / f"{name}.json")
    ec.verify(document)
    for end in document["probability"].values():
        assert round(Fraction(end), 20) == Fraction(FIGURES[name][1])
    samples = ec.Samples.of(*ec.read_pairs(f"example:{name[:3]}"))
    assert document["samples"] == {"x": samples.x.texts(), "y": samples.y.texts()}


@pytest.mark.parametrize("name", FIGURES)
def test_only_the_figure_printed_for_example_6_2_can_be_proved(name):
    printed, half = Decimal(FIGURES[name][0]), Decimal("0.00005")
    document = read_json(FOLDER / f"{name}.json")
    document["probability"] = {"lower": str(printed - half), "upper": str(printed + half)}
    if name == "6.2":
        ec.verify(document)
    else:
        with pytest.raises(ec.VerificationError, match=r"probability\.(lower|upper): is too"):
            ec.verify(document)


@pytest.mark.parametrize(
    ("name", "form", "key"),
    [
        ("heart", ("exactconley-certificate", 2), "model"),
        ("extinction", ("exactconley-certificate", 2), "space"),
        ("forced", ("exactconley-forced", 1), "period"),
        ("formula", ("exactconley-cubical", 1), "formula"),
        ("orbits", ("exactconley-cubical", 2), "complete"),
        ("sides", ("exactconley-cubical", 2), "complete"),
        ("coverings", ("exactconley-cubical", 2), "chaos"),
        ("chains", ("exactconley-cubical", 2), "chaos"),
        ("plane", ("exactconley-cubical", 1), "model"),
    ],
)
def test_a_stored_certificate_of_each_format_still_verifies(name, form, key):
    document = read_json(FOLDER / f"{name}.json")
    assert (document["format"], document["version"]) == form and document[key]
    ec.verify(document)


@pytest.mark.parametrize("name", [*FIGURES, "heart", "extinction"])
def test_a_stored_certificate_still_opens_whole(name):
    document = read_json(FOLDER / f"{name}.json")
    opened = ec.read_certificate(document).to_dict()
    for key in ("samples", "domain", "tiles", "findings", "probability", "failure"):
        assert opened[key] == document[key]


@pytest.mark.parametrize(("name", "kind"), [("orbits", "cycle"), ("sides", "bistable")])
def test_a_stored_certificate_still_opens_with_its_orbits(name, kind):
    opened = ec.read_certificate(FOLDER / f"{name}.json")
    assert (opened.verdict.kind, len(opened.orbits), opened.complete) == (kind, 3, True)


@pytest.mark.parametrize("name", ["coverings", "chains"])
def test_a_stored_certificate_still_opens_with_its_chaos(name):
    opened = ec.read_certificate(FOLDER / f"{name}.json")
    assert opened.verdict.kind == "chaotic" and 0.3 < opened.chaos.entropy < 0.6932
