"""Morse tilings and Conley indices from samples of a map, with a certified probability."""

from exactconley.bridge.band import BandProbability, band_probability
from exactconley.certificate import Certificate
from exactconley.certifying import certify
from exactconley.checker import verify
from exactconley.conformance.claims import check
from exactconley.conformance.report import ClaimsReport
from exactconley.conformance.suite import vectors
from exactconley.dynamics.blocks import Block
from exactconley.dynamics.findings import Finding
from exactconley.dynamics.finest import finest_lattice, largest_block
from exactconley.dynamics.index import ConleyIndex, HomologyMap
from exactconley.dynamics.lattice import Lattice, Tile, conley_index
from exactconley.dynamics.samples import Samples
from exactconley.errors import InputError, RoughSamplesWarning, VerificationError
from exactconley.exact.enclosure import Enclosure
from exactconley.exploring import explore, suggest
from exactconley.export import to_sympy
from exactconley.files.samples import read_pairs
from exactconley.forcing.prove import forced
from exactconley.forcing.result import Forced
from exactconley.shift import ShiftEquivalence, shift_equivalence
from exactconley.simulation import Simulation, simulate
from exactconley.stored import read_certificate

__all__ = [
    "BandProbability",
    "Block",
    "Certificate",
    "ClaimsReport",
    "ConleyIndex",
    "Enclosure",
    "Finding",
    "Forced",
    "HomologyMap",
    "InputError",
    "Lattice",
    "RoughSamplesWarning",
    "Samples",
    "ShiftEquivalence",
    "Simulation",
    "Tile",
    "VerificationError",
    "band_probability",
    "certify",
    "check",
    "conley_index",
    "explore",
    "finest_lattice",
    "forced",
    "largest_block",
    "read_certificate",
    "read_pairs",
    "shift_equivalence",
    "simulate",
    "suggest",
    "to_sympy",
    "vectors",
    "verify",
]
