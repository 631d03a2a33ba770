from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from panmix import GA, Batch, Context, Mutation, Run, Score, describe, individuals, minimize, vary
from panmix.defaults import operators_for
from panmix.protocols import provides
from panmix.testing import check_component
from panmix.traits import Bounded
from panmix_binary import BitFlip, Bits
from panmix_real import (
    Branch,
    Choice,
    Differential,
    Float,
    Int,
    Integers,
    ListCrossover,
    ListMutation,
    OnItems,
    OnPart,
    Real,
    Repeated,
    Schedule,
    Simplex,
    SomeParts,
    Space,
    WithOperators,
    numeric_part,
)
from small_runs import Counted

MODEL = Branch(svr=Space(C=Float(1, 9), deep=Branch(a=Int(0, 3), b=None)), knn=Space(k=Int(1, 5)))
NESTED = Space(
    on=Bits(3),
    wall=Float(0, 2, step=0.5),
    inner=Space(speed=Real([(0, 1)] * 2), n=Int(1, 3)),
    layers=Repeated(Space(units=Int(1, 4), skip=Bits(1)), length=(0, 3)),
)
BRANCHED = Space(model=MODEL, on=Bits(2))


class Tiles:
    """A third party's genome, with genes of any dtype in a table."""

    def __init__(self, values):
        self.values = values

    def sample(self, n, rng):
        return rng.choice(self.values, (n, 2, 3))

    def decode(self, genes):
        return genes

    def encode(self, x):
        return np.array(x, self.values.dtype)

    def operators(self):
        return [Mutation(lambda x, rng: np.roll(x, 1))]


def drawn(genome, n=50):
    return genome.sample(n, np.random.default_rng(1))


def points(genome, genes):
    return [describe(x) for x in individuals(genome.decode(genes))]


@pytest.mark.parametrize(
    "values",
    [
        np.array([2**63 - 1, 2**63 - 2, -1]),
        np.array([2**64 - 1, 0], np.uint64),
        np.array([-128, 127], np.int8),
        np.array([0.1, np.inf], np.float32),
        np.array([0.1j, 2]),
    ],
)
def test_a_part_keeps_its_genes_whatever_their_dtype(values):
    space = Space(x=Float(0, 1), deep=Space(tiles=Repeated(Tiles(values), (1, 2))))
    objective = Counted(lambda p: p["x"])
    minimize(objective, space, GA(size=8), generations=3, seed=1)
    for tiles in (tiles for p in objective.x for tiles in p["deep"]["tiles"]):
        assert (tiles.dtype, tiles.shape) == (values.dtype, (2, 3))
        assert set(tiles.ravel().tolist()) <= set(values.tolist())


@pytest.mark.parametrize("genome", [NESTED, BRANCHED, Repeated(Repeated(MODEL, (0, 2)), 2)])
def test_nested_genomes_conform(genome):
    check_component(genome)


def test_numbers_stay_one_vector():
    space = Space(
        v=Real([(0, 1)]),
        n=Integers([(2, 3)]),
        c=Choice([1, 2]),
        s=Simplex(1),
        f=Schedule(2, (0, 5)),
    )
    assert (space.traits, space.integers, space.categories) == (("string", "mixed"), (1,), (2,))
    assert space.bounds == ((0, 1), (2, 3), (0, 1), (0, 1), (0, 5), (0, 5))
    assert Space(model=MODEL).traits == ("string", "mixed", "conditional")
    assert NESTED.traits == ("composite",)
    assert not provides(NESTED, Bounded)


def test_the_parts_cover_each_gene_once():
    assert [part.name for part in NESTED.parts] == ["*", "on", "inner.*", "inner.speed", "layers"]
    for genome in NESTED, BRANCHED:
        genes = drawn(genome)
        assert sorted(np.hstack([p.columns for p in genome.parts])) == [*range(genes.shape[1])]
    assert numeric_part(NESTED).genome.bounds == ((0, 4), (1, 3), (0, 1), (0, 1))


def test_only_active_variables_reach_the_objective():
    genes = drawn(BRANCHED)
    x = BRANCHED.decode(genes)
    assert {tuple(p) for p in x} == {
        ("model", "C", "deep", "a", "on"), ("model", "C", "deep", "on"), ("model", "k", "on")
    }  # fmt: skip
    for name, part in {"a": "model.svr.deep.a.a", "C": "model.svr.C", "k": "model.knn.k"}.items():
        present, part = [name in p for p in x], BRANCHED.part(part)
        assert part.is_active(genes).tolist() == present
        assert BRANCHED.active(genes)[:, part.columns[0]].tolist() == present


@pytest.mark.parametrize(
    ("genome", "count"),
    [
        (Space(m=Branch(a=Space(n=Int(1, 3)), b=Bits(1), c=None), u=Int(1, 2, log=True)), 12),
        (Repeated(Branch(a=Int(0, 1), b=None), (0, 2)), 13),
        (Integers([(0, 3)] * 3, total=3), 10),
    ],
)
def test_canonical_rows_are_equal_exactly_where_individuals_are(genome, count):
    genes = drawn(genome, 600)
    before = genes.copy()
    rows, x = [row.tobytes() for row in genome.canonical(genes)], points(genome, genes)
    assert len(set(rows)) == len(set(x)) == len(set(zip(rows, x, strict=True))) == count
    assert (genes == before).all()


def test_a_batch_gets_nested_columns():
    def objective(x):
        assert x["inner"]["speed"].shape == (len(x["layers"]), 2)
        return x["on"].sum(axis=1) + x["wall"] + [len(layers) for layers in x["layers"]]

    assert minimize(Batch(objective), NESTED, GA(size=30), generations=30, seed=1).value == 0


@pytest.mark.parametrize(
    ("genome", "form"),
    [
        *product([NESTED, BRANCHED, MODEL], ["one", "list", "batch", "frame"]),
        *product([Repeated(Real([(0, 1)] * 2), (0, 2))], ["one", "list", "batch"]),
    ],
)
def test_a_start_is_evaluated_in_any_form(genome, form):
    first = minimize(lambda x: 0, genome, GA(size=9), evaluations=9, seed=2).population
    start = {
        "one": lambda: first[8].x,
        "list": lambda: [one.x for one in first],
        "batch": lambda: genome.decode(first.genes),
        "frame": lambda: pytest.importorskip("pandas").DataFrame(first.rows()),
    }[form]()
    expected = points(genome, first.genes)[8 * (form == "one") :]
    _, x = Run(genome, GA(size=9), start=start).ask(len(expected))
    assert [describe(one) for one in individuals(x)] == expected


def test_a_start_may_be_columns_of_lists():
    space = Space(n=Int(0, 9), c=Choice(["a", "b"]))
    _, x = Run(space, GA(size=2), start={"n": [1, 2], "c": ["b", "a"]}).ask(2)
    assert individuals(x) == [{"n": 1, "c": "b"}, {"n": 2, "c": "a"}]
    with pytest.raises(ValueError, match="'ab' is not one of"):
        Run(Space(c=Choice(["a", "b"])), start={"c": "ab"})


def test_a_part_is_varied_only_by_the_operators_set_for_it():
    swap = Mutation(lambda x, rng: x[::-1])
    space = Space(deep=Space(on=WithOperators(Bits(3), swap)), x=Float(0, 1))
    f, start = Counted(lambda p: p["x"]), {"deep": {"on": [1, 1, 0]}, "x": 1}
    assert minimize(f, space, GA(size=4), start=[start] * 4, generations=40, seed=1).value < 0.9
    assert {tuple(p["deep"]["on"]) for p in f.x} == {(1, 1, 0), (0, 1, 1)}


def test_an_inner_operator_sees_and_learns_from_its_own_part():
    class Checking:
        arity, lessons = 1, 0

        def vary(self, families, ctx):
            assert ctx.population.genes.shape == (7, 2)
            assert (ctx.fitness(ctx.population) == -ctx.population.genes[:, 0]).all()
            return families / 2

        def learn(self, population, children, parents, ctx):
            assert (children.genes == population.genes[parents[:, 0]] / 2).all()
            self.lessons += len(children)

    both = SomeParts([OnPart("inner.speed", checking := Checking()), OnPart("on", BitFlip())])
    minimize(lambda p: p["inner"]["speed"][0], NESTED, GA(size=7, operators=both), generations=9)
    assert 10 < checking.lessons < 63


def test_inactive_parts_are_not_drawn():
    genome = Branch(a=Bits(1), b=Bits(1))
    flips = SomeParts([OnPart(f"{name}.{name}", BitFlip(rate=1)) for name in "ab"])
    genes = drawn(genome)
    changed = flips.vary(genes[:, None].copy(), Context(genome, 1))[:, 0] != genes
    assert (changed[:, 1:] == genome.active(genes)[:, 1:]).all()


@given(st.integers(0, 3), st.integers(0, 3), st.integers(0, 99))
def test_list_operators_keep_the_lengths_and_the_padding(least, more, seed):
    genome = Repeated(Space(n=Int(1, 9), on=Bits(2)), (least, max(least + more, 1)))
    ctx = Context(genome, seed)
    genes = genome.sample(12, ctx.rng)
    for slot, operator in enumerate([ListCrossover(1), ListMutation(1), *operators_for(genome)]):
        genes = vary(operator, genes.reshape(6, 2, *genes.shape[1:]), ctx.child(slot))
        genes = genes.reshape(12, *genes.shape[2:])
        assert (genome.encode(genome.decode(genes)) == genes).all()


def test_list_mutation_adds_drops_and_exchanges_equally_often():
    genome = Repeated(Int(0, 999), (1, 5))
    genes = genome.encode([[1, 2, 3]] * 3000)
    lists = genome.decode(ListMutation(1).vary(genes[:, None], Context(genome, 1))[:, 0])
    assert [n / 3000 for n in Counter(map(len, lists)).values()] == pytest.approx([1 / 3] * 3, 0.1)
    assert {tuple(x) for x in lists if len(x) < 4} == {
        (1, 2), (1, 3), (2, 3), (2, 1, 3), (3, 2, 1), (1, 3, 2)
    }  # fmt: skip
    assert all([1, 2, 3] in (x[:i] + x[i + 1 :] for i in range(4)) for x in lists if len(x) == 4)


def test_differential_evolution_works_on_items():
    genome, ga = Repeated(Float(0, 9), 1), GA(size=20, operators=OnItems(Differential()))
    assert minimize(lambda x: abs(x[0] - 3), genome, ga, generations=40, seed=1).value < 1e-3


@pytest.mark.parametrize("objectives", [1, 2])
def test_sums_and_equal_variables_are_met(objectives):
    def f(p):
        costs = [p["blend"] @ [1, 2, 3] + p["crews"] @ [1, 2, 3], (p["a"] - 1) ** 2 + p["blend"][0]]
        return Score(costs if objectives == 2 else sum(costs), equalities=[p["a"] - p["b"]])

    space = Space(
        blend=Simplex(3), crews=Integers([(0, 5)] * 3, total=9), a=Float(0, 2), b=Float(0, 2)
    )
    result = minimize(f, space, objectives=objectives, evaluations=1200, seed=1)
    assert result.feasible
    for one in result.front:
        assert (one.x["blend"].sum(), one.x["crews"].sum()) == (pytest.approx(1), 9)
        assert one.x["a"] == pytest.approx(one.x["b"], abs=1e-3)


def test_one_objective_is_maximised_and_another_minimised():
    def f(p):
        return {"mass": p["on"].sum() + p["wall"], "life": 2 * p["on"].sum()}

    goals = {"mass": "min", "life": "max"}
    front = minimize(f, NESTED, objectives=goals, evaluations=1500, seed=1).front
    assert {(row["mass"], row["life"]) for row in front.rows()} == {(n, 2 * n) for n in range(4)}


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Space(k=Int(1, 2), model=MODEL), "'k' twice"),
        (lambda: Space(k=MODEL), "both a Branch and"),
        (lambda: Space(on=Bits), "another genome"),
        (lambda: Space(t=Tiles(np.array([None]))), "not an array of numbers"),
        (lambda: Branch(), "named options"),
        (lambda: Branch(a=3), "'a' must be"),
        (lambda: Repeated(Int(0, 1), (3, 2)), "least, most"),
        (lambda: Repeated([0, 1], 2), "item must be"),
        (lambda: Repeated(Int(0, 1), 2).encode([[1]]), "from 2 to 2 items, got 1"),
        (lambda: Run(BRANCHED, start={"model": "knn", "on": [0, 0]}), r"'knn'.*\['k'\]"),
        (lambda: Run(BRANCHED, start={"model": "tree", "on": [0, 0]}), "'tree' is not one of"),
        (lambda: Run(NESTED, GA(operators=OnPart("off", BitFlip()))), "no part 'off'"),
        (lambda: Run(NESTED, GA(operators=OnPart("wall", BitFlip()))), "'wall', BitFlip does not"),
        (lambda: Run(NESTED, GA(operators=Differential())), "Differential does not suit Space"),
        (lambda: Run(Bits(2), GA(operators=OnPart("on", BitFlip()))), "genome with parts"),
        (lambda: NESTED.confine(drawn(NESTED) + 0.3), "OnPart"),
    ],
)
def test_bad_input_is_named(make, message):
    with pytest.raises(ValueError, match=message):
        make()
