"""`verify`: hands a document to the checker of its format."""

from collections.abc import Callable
from typing import Any

from exactconley.checker.assumptions import Assumptions
from exactconley.checker.cubical import verify_cubical
from exactconley.checker.forced import verify_forced
from exactconley.checker.line.certificate import verify_certificate
from exactconley.checker.reading import malformed
from exactconley.checker.statement import Statement
from exactconley.precision import working_precision

_FORMATS: dict[str, Callable[[dict[str, Any]], Assumptions]] = {
    "exactconley-certificate": verify_certificate,
    "exactconley-cubical": verify_cubical,
    "exactconley-forced": verify_forced,
}
# For the screens of `assumptions`. Each proof sets its own precision.
_SCREENING_BITS = 128


def verify(certificate: Any) -> None:
    """Re-prove all that a certificate states: a dict, or anything with ``to_dict()``.

    Raises VerificationError, naming the claim, unless all are proved. That error is also an
    UndecidedError if the claim may still be true, and an InputError if the document is malformed.
    """
    verified(certificate)


def verified(certificate: Any) -> Statement:
    """As `verify`, but return what was proved: the findings, their probability and the model."""
    document = certificate.to_dict() if hasattr(certificate, "to_dict") else certificate
    if not isinstance(document, dict):
        raise malformed(document, "the document", "an object; give a certificate or its dict")
    name = document.get("format")
    if not isinstance(name, str) or name not in _FORMATS:
        raise malformed(name, "format", " or ".join(f'"{known}"' for known in _FORMATS))
    with working_precision(_SCREENING_BITS):
        return Statement.of(document, _FORMATS[name](document))
