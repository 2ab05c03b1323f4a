"""Re-proves a certificate from its samples. spec/certificate.md specifies what it reads."""

from exactconley.checker.verifying import verified, verify

__all__ = ["verified", "verify"]
