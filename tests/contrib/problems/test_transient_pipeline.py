import numpy as np
import pytest
from scipy.optimize import minimize

from panmix_problems import transient_pipeline as pipe
from panmix_problems.pipeline import A, B, C


def settled(inflows, flow):
    """The pressures at both ends, long after the flows in and out have become the same."""
    rest = np.full(6000, flow)
    inlet, outlet = pipe.pressures([np.r_[inflows, rest]], np.r_[pipe.DEMAND, rest])
    return inlet[0, -1], outlet[0, -1]


def gas(inlet, outlet):
    """The pipe's inventory in MMCFD × minutes, when the flow is steady."""
    profile = np.sqrt(np.linspace(inlet**2, outlet**2, pipe.REACHES + 1))
    return (profile[1:] + profile[:-1]).sum() / 2 * pipe.STEP / pipe.IMPEDANCE


@pytest.mark.parametrize("flow", [100, 150, 190])
def test_gas_is_conserved_and_constant_flow_obeys_the_steady_law(flow):
    inflows = np.random.default_rng(flow).uniform(110, 200, 14).repeat(40)
    inlet, outlet = settled(inflows, flow)
    assert inlet**2 - outlet**2 == pytest.approx(pipe.RESISTANCE * flow**2)
    gained = gas(inlet, outlet) - gas(np.sqrt(510**2 + pipe.RESISTANCE * 150**2), 510)
    assert gained == pytest.approx((inflows - pipe.DEMAND).sum() * pipe.STEP)


@pytest.mark.slow
def test_the_search_meets_slsqp_and_holds_the_outlet_at_its_least():
    reference = minimize(
        lambda knots: pipe.power([knots]).objectives[0] / 1000,
        np.full(15, 160.0),
        method="SLSQP",
        bounds=pipe.INFLOW.bounds,
        constraints={"type": "ineq", "fun": lambda k: -100 * pipe.power([k]).constraints[0]},
        options={"ftol": 1e-8, "maxiter": 200},
    )
    assert 1000 * reference.fun == pytest.approx(pipe.LEAST_POWER, rel=1e-4)
    problem = pipe.transient_pipeline()
    answer = problem.answer(problem.solve(seed=1, target=pipe.LEAST_POWER * 1.0002))
    assert answer["feasible"]
    assert answer["value"] == pytest.approx(pipe.LEAST_POWER, rel=1e-3)
    assert np.median(answer["outlet"]) < pipe.LEAST + 1


def test_dynamic_programming_on_one_volume_needs_nearly_the_same_power():
    """All the gas is in the middle, with half of the resistance on either side."""
    capacity, half = pipe.REACHES * pipe.STEP / pipe.IMPEDANCE, pipe.RESISTANCE / 2
    first = np.sqrt(510**2 + half * 150**2)
    levels = first + np.arange(-200, 201) / 8
    old, new, costs = levels[:, None], levels, np.where(levels == first, 0, np.inf)
    for demand in pipe.DEMAND.reshape(28, -1).mean(axis=1):  # Five minutes each.
        inflow, middle = demand + capacity * (new - old) / 5, (old + new) / 2
        ratio = np.sqrt(middle**2 + half * inflow**2) / pipe.SUCTION
        allowed = (abs(inflow - 150) <= 50) & (middle**2 - half * demand**2 >= pipe.LEAST**2)
        power = np.where(allowed & (ratio <= 1.5), inflow * (A[0] * ratio**C - B[0]), np.inf)
        costs = (costs[:, None] + power / 28).min(axis=0)
    assert costs[levels >= first].min() == pytest.approx(pipe.LEAST_POWER, rel=0.02)


def test_flows_of_different_lengths_are_refused():
    with pytest.raises(ValueError, match="rows of the shape"):
        pipe.pressures([[150, 150]])
