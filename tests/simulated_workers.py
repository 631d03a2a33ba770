"""Workers on a simulated clock, so that tests and benchmarks of timing repeat exactly."""

import heapq
from collections import deque

import numpy as np
from attrs import field, frozen

from panmix import Failure
from panmix_parallel._remote import Remote
from panmix_parallel._task import read_outcome


class Clock:
    """A backend whose jobs take lognormal times with a mean of 1. Each is run as it begins."""

    def __init__(self, workers, spread=1.0, seed=0, dies=lambda job: False):
        self.workers, self.spread, self.dies = workers, spread, dies
        self.rng, self.queue, self.running = np.random.default_rng(seed), deque(), []
        self.now = self.worked = 0.0
        self.most_at_once = 0

    @property
    def busy(self):
        return self.worked / self.now / self.workers

    def submit(self, jobs):
        self.queue.extend(jobs.items())

    def collect(self, seconds):
        while self.queue and len(self.running) < self.workers:
            ticket, job = self.queue.popleft()
            took = self.rng.lognormal(-(self.spread**2) / 2, self.spread)
            outcome = Failure("it died") if self.dies(job) else read_outcome(self.task(job))
            heapq.heappush(self.running, (self.now + took, ticket, outcome))
        self.most_at_once = max(self.most_at_once, len(self.running))
        self.worked += (self.running[0][0] - self.now) * len(self.running)
        self.now, ticket, outcome = heapq.heappop(self.running)
        return [(ticket, outcome)]

    def withdraw(self):
        tickets, self.queue = list(dict(self.queue)), deque()
        return tickets

    def close(self):
        pass


@frozen(eq=False)
class Simulated(Remote):
    clock: Clock = field()

    @property
    def capacity(self):
        return self.clock.workers

    def _start(self, task, ctx, earlier):
        self.clock.task = task
        return self.clock
