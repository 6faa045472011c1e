"""Masks credentials in text that is about to leave the process, such as dbt's errors."""

import json
import re
from collections.abc import Iterable
from urllib.parse import quote, quote_plus

MASK = "***"

# A key whose end was cut off is masked to the end of the text.
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z ]*-----|\Z)", re.DOTALL
)
_BEARER_TOKEN = re.compile(r"(\bbearer\s+)[\w.~+/=-]+", re.IGNORECASE)
_GOOGLE_ACCESS_TOKEN = re.compile(r"\bya29\.[\w.-]+")
# Runs to the last @, since people leave one unescaped in a password.
_URL_PASSWORD = re.compile(r"(://[^\s/:]*:)[^\s/]+(?=@)")


def redact(text: str, secrets: Iterable[str] = ()) -> str:
    """Mask `secrets`, private keys, bearer tokens and the passwords in URLs."""
    text = _PRIVATE_KEY.sub(MASK, text)
    spellings = {spelling for secret in secrets if secret for spelling in _spellings(secret)}
    # Longest first, so that a secret which contains another is masked whole.
    for spelling in sorted(spellings, key=len, reverse=True):
        text = text.replace(spelling, MASK)
    text = _BEARER_TOKEN.sub(rf"\1{MASK}", text)
    text = _GOOGLE_ACCESS_TOKEN.sub(MASK, text)
    return _URL_PASSWORD.sub(rf"\1{MASK}", text)


def _spellings(secret: str) -> set[str]:
    return {secret, quote(secret, safe=""), quote_plus(secret), json.dumps(secret)[1:-1]}
