"""The documented limits on labels."""

import re

from .errors import ApiError

_KEY, _VALUE = re.compile(r"[a-z][a-z0-9_-]{0,62}"), re.compile(r"[a-z0-9_-]{0,63}")


def check_labels(labels):
    for key, value in labels.items():
        if not (_KEY.fullmatch(key) and _VALUE.fullmatch(value)):
            raise ApiError("invalid", f'Label "{key}": "{value}" has invalid characters.')
