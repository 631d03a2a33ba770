"""The state of a run as JSON and plain arrays, never a pickle."""

from __future__ import annotations

import io
import json
import os
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from attrs import astuple, frozen

from panmix._migration import migrated
from panmix._population import Population
from panmix.arrays import Genes

FORMAT = 2

_PLAIN = {int, float, str, bool, type(None)}


@frozen(eq=False)
class Snapshot:
    """Snapshot, or checkpoint: a run frozen as JSON and plain arrays, to go on from later.

    Args:
        tree: JSON in which `{"array": i}` stands for `arrays[i]`.
        arrays: Of numbers or text.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> run = panmix.Run(Bits(8), panmix.GA())
    >>> run.tell(run.ask(2)[0], [5, 7])
    >>> run.snapshot().save("run.npz")
    >>> resumed = panmix.Run(Bits(8), panmix.GA(), resume=Snapshot.load("run.npz"))
    >>> resumed.ask(1)[0], resumed.result().value
    (array([2]), 5.0)
    """

    tree: Any
    arrays: list[Genes]

    @classmethod
    def of(cls, state: dict[str, Any]) -> Snapshot:
        """Copy a state.

        Args:
            state: Holds what `Context.state` may hold.
        """
        arrays: list[Genes] = []
        return cls(_pack(state, arrays), arrays)

    def state(self) -> dict[str, Any]:
        """A fresh copy of the state."""
        state: dict[str, Any] = _unpack(self.tree, self.arrays)
        return state

    def to_bytes(self) -> bytes:
        """An .npz archive of `json`, `arr_0`, `arr_1` and so on."""
        text = json.dumps({"format": FORMAT, "tree": self.tree}).encode()
        np.savez(archive := io.BytesIO(), *self.arrays, json=np.frombuffer(text, np.uint8))
        return archive.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Snapshot:
        """Read a snapshot of this release or an earlier one.

        Args:
            data: What `to_bytes` gave.
        """
        try:
            with np.lib.npyio.NpzFile(io.BytesIO(data), allow_pickle=False) as archive:
                if zipfile.ZipFile(io.BytesIO(data)).testzip():
                    raise ValueError("a checksum fails")
                header = json.loads(archive["json"].tobytes())
                if header["format"] <= FORMAT:
                    arrays = [archive[f"arr_{i}"] for i in range(len(archive) - 1)]
                    return cls.of(migrated(_unpack(header["tree"], arrays), header["format"]))
        except Exception as error:  # Damage shows as almost any error of zipfile, numpy or json.
            raise ValueError(f"this is not a panmix snapshot, or it is damaged: {error}") from None
        raise ValueError(f"this snapshot has the newer format {header['format']}: upgrade panmix")

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a file. One that was there is replaced only once the new one is whole.

        Args:
            path: Where to write it.
        """
        draft = Path(f"{os.fspath(path)}.{os.getpid()}.partial")
        try:
            with draft.open("xb") as file:
                file.write(self.to_bytes())
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Snapshot:
        """Read a file.

        Args:
            path: What `save` wrote.
        """
        return cls.from_bytes(Path(path).read_bytes())


def _pack(value: Any, arrays: list[Genes]) -> Any:
    if type(value) in _PLAIN:
        return value
    if isinstance(value, (np.ndarray, np.generic)) and not value.dtype.hasobject:
        arrays.append(np.array(value))
        return {"array" if isinstance(value, np.ndarray) else "scalar": len(arrays) - 1}
    if isinstance(value, (int, float, str)):
        return value
    if isinstance(value, list):
        return [_pack(item, arrays) for item in value]
    if isinstance(value, tuple):
        return {"tuple": _pack(list(value), arrays)}
    if isinstance(value, dict):
        return {"dict": [[_pack(k, arrays), _pack(v, arrays)] for k, v in value.items()]}
    if isinstance(value, Population):
        *columns, extras = astuple(value, recurse=False)
        return {"population": _pack([*columns, None if extras is None else list(extras)], arrays)}
    raise TypeError(
        f"a snapshot cannot hold {value!r:.100}: keep arrays of numbers in ctx.state, "
        "and what can be worked out again in ctx.scratch"
    )


def _unpack(tree: Any, arrays: list[Genes]) -> Any:
    match tree:
        case list():
            return [_unpack(item, arrays) for item in tree]
        case {"array": index}:
            return arrays[index].copy(order="K")
        case {"scalar": index}:
            return arrays[index][()]
        case {"tuple": items}:
            return tuple(_unpack(items, arrays))
        case {"dict": pairs}:
            return dict(_unpack(pairs, arrays))
        case {"population": parts}:
            population = Population(*_unpack(parts, arrays))
            if population.extras is not None:
                population.extras = np.fromiter(population.extras, object)
            return population
    return tree
