"""The schema theorem's bound beside real counts, and the minimal deceptive problem.

An argument sets the number of seeds.
"""

import sys

import numpy as np
from matplotlib import pyplot

from panmix_problems.curves import x10
from panmix_recipes import sga
from panmix_schemata import Schema, SchemaCensus, minimal_deceptive

strings, fitness = ["01101", "11000", "01000", "10011"], [169, 576, 64, 361]
for schema in map(Schema, ["1****", "*10**", "1***0"]):
    selected, crossed = (schema.bound(strings, fitness, crossover=rate) for rate in (0, 1))
    print(f"{schema} expects {selected:.3f} copies, and at least {crossed:.3f} after crossover")

SEEDS = range(int(sys.argv[1]) if sys.argv[1:] else 100)
SCHEMATA = {"short": "1111" + "*" * 26, "long": "11" + "*" * 26 + "11"}
censuses = [SchemaCensus(SCHEMATA.values(), crossover=0.6, mutation=0.0333) for _ in SEEDS]
for seed, census in enumerate(censuses):
    x10().solve(sga(), generations=12, seed=seed, plugins=[census])
observed = np.mean([census.observed for census in censuses], axis=0)
bounds = np.mean([census.predicted for census in censuses], axis=0)

figure, (left, *others) = pyplot.subplots(1, 3, figsize=(9, 3.2), layout="constrained")
for k, name in enumerate(SCHEMATA):
    print(f"The {name} schema ends with {observed[-1, k]:.1f} of 30, bound {bounds[-1, k]:.1f}")
    left.plot(observed[:, k], color=f"C{k}", label=name)
    left.plot(bounds[:, k], "--", color=f"C{k}", label="its bound")
left.set(title="Two schemata on x¹⁰", xlabel="generation", ylabel="instances")
left.legend(fontsize="small")

# 11 is best at 1.1, but 00, 01 and 10 score 1, 0.9 and 0.5, so 0* beats 1*.
STARTS = {
    "Deception from equal shares": [0.25] * 4,
    "Deception from 70% of 00": [0.7, 0.1, 0.1, 0.1],
}
for ax, (title, start) in zip(others, STARTS.items(), strict=True):
    shares = minimal_deceptive(1.1, 0.9, 0.5, shares=start, generations=120)
    print(f"{title}: 00, 01, 10 and 11 end at {shares[-1].round(3)}")
    ax.plot(shares, label=["00", "01", "10", "11"])
    ax.set(title=title, xlabel="generation", ylabel="share")
others[-1].legend(fontsize="small")
figure.savefig("schemata.png")
