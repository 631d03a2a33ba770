"""Damaged copies of a text file, for readers. PANMIX_FUZZ multiplies the number of them."""

import os
import random
import re

TRIES = 150 * int(os.environ.get("PANMIX_FUZZ", "1"))
ODDITIES = [
    *b"0 -1 1 2 0.5 1e15 1e999 -1e-999 nan inf 999999999 1,5 1_0 . - e : # ; EOF \xff \0".split(),
    *(text.encode() for text in ("", "\n", "\r", "\x0c", "\x1c", "\xa0", "\u2028", "²", "٣")),
    b"9" * 5000,
]


def _damage(text, rng):
    parts = re.findall(rng.choice([rb"\S+|\s+", rb".*\n|.+", rb"(?s)."]), text) or [b""]
    i, other = rng.randrange(len(parts)), rng.choice(parts)
    oddity, byte = rng.choice(ODDITIES), rng.randbytes(1)
    stop = len(parts) if rng.random() < 0.05 else i + 1
    parts[i:stop] = rng.choice([[], [oddity], [byte], [other], [other, parts[i]]])
    return b"".join(parts)


def survivors(read, text, path):
    """What `read` makes of the copies that it accepts. It must refuse the others by name."""
    rng, results = random.Random(1), []
    for _ in range(TRIES):
        damaged = text.encode()
        for _ in range(rng.randint(1, 3)):
            damaged = _damage(damaged, rng)
        path.write_bytes(damaged)
        try:
            results.append(read(path))
        except ValueError as error:
            assert str(path) in str(error) and len(str(error)) < 500, damaged
    assert 0 < len(results) < TRIES
    return results
