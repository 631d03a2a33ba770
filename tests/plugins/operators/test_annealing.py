import numpy as np
import pytest

from panmix import Context, Population
from panmix_operators import Annealing


def scored(values):
    values = np.array(values, float)
    return Population(np.zeros((len(values), 1)), values[:, None], np.zeros(len(values)))


def test_without_heat_the_best_child_that_is_no_worse_replaces_its_parent():
    parents = np.array([[0], [0], [0], [1], [2]])
    keep = Annealing(heat=0).replace(
        scored([1, 5, 3]), scored([2, 4, 3, 4, 3]), parents, Context(None)
    )
    assert keep.tolist() == [4, 1, 7]


@pytest.mark.parametrize("loss", [1e-9, 1e9])
@pytest.mark.parametrize(("progress", "temperature"), [(0, 1), (0.5, 0.5), (1, 0.25)])
def test_a_worse_child_wins_by_the_rule_at_any_scale(loss, progress, temperature):
    n, ctx = 20_000, Context(None, seed=1)
    ctx.progress = progress
    keep = Annealing(heat=1, cooled=0.25).replace(
        scored([0] * n), scored([-loss] * n), np.arange(n)[:, None], ctx
    )
    assert (keep >= n).mean() == pytest.approx(np.exp(-1 / temperature), rel=0.1)


def test_with_no_known_end_it_is_cool_while_it_gains_and_heated_when_it_stalls():
    n, ctx = 100, Context(None, seed=1)

    def worse_children_win(generation, best):
        ctx.generation = generation
        old, new, parents = scored([best] * n), scored([best - 1] * n), np.arange(n)[:, None]
        return (Annealing(heat=1, cooled=0).replace(old, new, parents, ctx) >= n).any()

    moments = [(2, 0), (21, 0), (22, 0), (23, 1)]
    assert [worse_children_win(*moment) for moment in moments] == [False, False, True, False]
