"""Which days a source holds, each with a fingerprint."""
