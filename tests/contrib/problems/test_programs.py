from itertools import product

import pytest

from panmix_problems.programs import automaton, multiplication, steady_accuracy
from panmix_programs import Machine, cramer


@pytest.mark.slow
def test_an_evolved_program_multiplies_unseen_inputs():
    results = (multiplication().solve(seed=seed, evaluations=4000) for seed in range(8))
    program = next(result.x for result in results if result.value == 1)
    assert cramer.run_tb(program, 7, 11) == 77


def test_a_jb_block_that_refers_to_itself_meets_the_step_limit():
    assert cramer.run_jb([0, 1, 0, 0, 1, 0, 4, 5, 0], 0, 0, max_steps=100) == 49


@pytest.mark.parametrize(("states", "best"), [(1, 0.6), (2, 0.8), (3, 1.0)])
def test_the_automaton_reaches_the_enumerated_best(states, best):
    if best < 1:
        entries = list(product("01", range(states)))
        rows = [dict(zip("01", pair, strict=True)) for pair in product(entries, repeat=2)]
        tables = product(rows, repeat=states)
        assert max(steady_accuracy(Machine(table), "00011") for table in tables) == best
    problem = automaton(states=states)
    result = problem.solve(seed=1, target=best)
    assert result.value == problem.details(result.x)["known_best"] == best
