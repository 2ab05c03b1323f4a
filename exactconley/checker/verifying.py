"""`verify`: a whole document, one claim after another."""

from typing import Any

from exactconley.checker.findings import prove_bistability, prove_findings
from exactconley.checker.forced import verify_forced
from exactconley.checker.indices import prove_index
from exactconley.checker.probability import prove_probability
from exactconley.checker.reading import fields, integer, malformed, require, samples
from exactconley.checker.tiling import Line, prove_tiling
from exactconley.errors import shown
from exactconley.progress import track

_REQUIRED = "format", "version", "samples", "sigma2", "domain", "probability", "failure", "tiles"
_OPTIONAL = "sigma2_steps", "confidence", "reached", "edges", "findings"


def verify(certificate: Any) -> None:
    """Re-prove all that a certificate states: a dict, or anything with ``to_dict()``.

    Raises VerificationError, naming the claim, if one is false, unknown or too sharp to decide.
    For a malformed document, that error is an InputError as well.
    """
    document = certificate.to_dict() if hasattr(certificate, "to_dict") else certificate
    if not isinstance(document, dict):
        raise malformed(document, "the document", "an object; give a certificate or its dict")
    if document.get("format") == "exactconley-forced":
        verify_forced(document)
        return
    if document.get("format") != "exactconley-certificate":
        expected = '"exactconley-certificate" or "exactconley-forced"'
        raise malformed(document.get("format"), "format", expected)
    version = integer(document.get("version"), "version")
    require(version == 1, "version", f"{shown(version)} is unknown; this checker reads version 1")
    fields(document, "", _REQUIRED, _OPTIONAL)

    line = Line(*samples(document["samples"]), document["samples"]["x"])
    tiles, stretches = prove_tiling(line, document["domain"], document["tiles"])
    pairs = []
    for t, (tile, stated) in enumerate(
        zip(track(tiles, "indices"), document["tiles"], strict=True)
    ):
        pairs.append(prove_index(line, tile, stated["index"], f"tiles[{t}].index"))
        prove_findings(line, tiles, pairs, stated.get("findings", []))
    prove_bistability(pairs, document.get("findings", []))
    prove_probability(line, stretches, document)
