"""Names and texts as BigQuery takes them."""

import json

# The label that tells one holding of a lease from the next. A retry keeps all the others.
WRITER = "writer"


def literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def quoted(*parts: str) -> str:
    """As dbt writes a name."""
    return ".".join("`" + literal(part)[1:-1].replace("`", "\\`") + "`" for part in parts)
