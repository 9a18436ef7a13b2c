"""What a pickle holds. Pickles name this module and `load`, so neither may move."""

from collections.abc import Hashable

from . import _core

VERSION = 1
"""It rises when a part of the record changes its form or meaning."""


def load(version: int, kind: str, record: str, labels: dict[str, Hashable]) -> object:
    """The result of the class `kind`, from the library's JSON of it."""
    if version > VERSION:
        raise ValueError(f"this result was stored in version {version} of its form; use a newer nnfunc to read it")
    import nnfunc

    return getattr(nnfunc, kind)(_core.Report.load(record), labels)
