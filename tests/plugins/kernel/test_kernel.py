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
