"""Re-proves a certificate from its samples. docs/certificate.md specifies what it reads."""
