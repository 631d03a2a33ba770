"""Allele frequencies: recording them through a run, and plotting them."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from attrs import field, frozen
from numpy.typing import ArrayLike

from panmix import Run, hookimpl
from panmix.arrays import Floats
from panmix.traits import traits_of
from panmix_report._axes import axes

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@frozen(eq=False)
class AlleleFrequencies:
    """Allele frequencies: records the share of ones at each locus, in each generation.

    It shows which loci of a bit string have converged, and when (De Jong, 1975). It holds the
    latest run only, at 8 bytes for each locus and generation.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> alleles, start = AlleleFrequencies(), ["110", "100"]
    >>> _ = panmix.maximize(sum, Bits(3), panmix.GA(size=2), start=start, generations=0,
    ...                     plugins=[alleles])
    >>> alleles.shares.tolist()
    [[1.0, 0.5, 0.0]]
    """

    _rows: list[Floats] = field(factory=list, init=False, repr=False)

    @property
    def shares(self) -> Floats:
        """(generations, loci), starting with the first population."""
        return np.stack(self._rows) if self._rows else np.empty((0, 0))

    @hookimpl
    def run_started(self, run: Run) -> None:
        if run.genome.sample(1, np.random.default_rng(0)).dtype != bool:
            name = type(run.genome).__name__
            raise ValueError(f"AlleleFrequencies needs a genome whose genes are bits, got {name}")
        self._rows.clear()

    @hookimpl
    def generation_ended(self, run: Run) -> None:
        if run.population is not None:
            genes = run.population.genes
            if "diploid" in traits_of(run.genome):  # A dominance map may follow the homologues.
                genes = genes[:, :2].reshape(-1, genes.shape[-1])
            self._rows.append(genes.reshape(len(genes), -1).mean(axis=0))


def plot_alleles(shares: AlleleFrequencies | ArrayLike, *, ax: Axes | None = None) -> Axes:
    """Plot the share of ones as a map of loci against generations.

    Args:
        shares: The observer after its run, or an array (generations, loci).
        ax: Where to draw. By default, in a new figure.

    >>> plot_alleles([[0.5, 0.5], [1.0, 0.2], [1.0, 0.0]]).images[0].get_array().tolist()
    [[0.5, 1.0, 1.0], [0.5, 0.2, 0.0]]
    """
    table = shares.shares if isinstance(shares, AlleleFrequencies) else np.asarray(shares, float)
    if table.ndim != 2 or not table.size:
        raise ValueError(
            f"shares must be (generations, loci), got the shape {table.shape}: "
            "pass an AlleleFrequencies among a run's plugins, and then here"
        )
    ax = axes(ax)
    image = ax.imshow(table.T, cmap="RdBu", vmin=0, vmax=1, aspect="auto")
    ax.figure.colorbar(image, ax=ax, label="share of ones")
    ax.set(xlabel="generation", ylabel="locus")
    ax.locator_params(integer=True)
    return ax
