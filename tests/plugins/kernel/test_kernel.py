import os
import subprocess
import sys

PROGRAM = """
import sys
from panmix_kernel import kernel

@kernel
def twice(x):
    return 2 * x

@kernel
def odd(x):
    return twice(x) + 1

@kernel
def unused(x):
    return x

print("numba" in sys.modules, odd(3))
"""


def test_a_kernel_compiles_on_first_use_says_so_and_is_cached(tmp_path):
    (tmp_path / "loops.py").write_text(PROGRAM)
    first, second = (
        subprocess.run(
            [sys.executable, "-c", "import loops"],
            cwd=tmp_path,
            env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")},
            capture_output=True,
            text=True,
        )
        for _ in range(2)
    )
    assert first.stdout == second.stdout == "False 7\n"
    assert first.stderr.count("compiling loops") == 1
    assert not second.stderr
    cached = {path.name.partition("-")[0] for path in tmp_path.rglob("*.nbi")}
    assert cached == {"loops.twice", "loops.odd"}


UPGRADED = """
import sys
from pathlib import Path
from numba.core import caching

def outcome():
    for name in ("outer", "inner"):
        sys.modules.pop(name, None)
    import outer
    hit = lambda: sum(outer.total.compiled.stats.cache_hits.values())
    print(outer.total(1), hit())

def inner(step, offset):
    Path("inner.py").write_text(
        "from panmix_kernel import kernel\\n"
        f"OFFSET = {offset}\\n@kernel\\ndef step(x): return x + {step}"
    )

def full(*args):
    raise OSError(28, "No space left on device")

Path("outer.py").write_text(
    "from panmix_kernel import kernel\\nfrom inner import OFFSET, step\\n"
    "@kernel\\ndef total(x): return step(x) + OFFSET"
)
for version in [(1, 10), (1, 10), (2, 10), (2, 20)]:
    inner(*version)
    outcome()
for suffix in ("nbi", "nbc"):
    for file in Path().rglob(f"*.{suffix}"):
        file.write_bytes(b"")
    outcome()
outcome()
inner(3, 20)
caching.IndexDataCacheFile._save_data = full
outcome()
outcome()
"""


def test_the_cache_follows_other_files_and_survives_damage_and_a_full_disk(tmp_path):
    run = subprocess.run(
        [sys.executable, "-B", "-c", UPGRADED],
        cwd=tmp_path,
        env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")},
        capture_output=True,
        text=True,
    )
    values_and_hits = ["12 0", "12 1", "13 0", "23 0", "23 0", "23 0", "23 1", "24 0", "24 0"]
    assert run.stdout.splitlines() == values_and_hits, run.stderr
