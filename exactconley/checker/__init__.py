"""Re-proves a certificate from its samples. spec/certificate.md specifies what it reads."""

from exactconley.checker.verifying import verify

__all__ = ["verify"]
