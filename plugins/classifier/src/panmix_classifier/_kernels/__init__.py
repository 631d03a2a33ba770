"""The compiled trial loops. Each system's module has the same three entry points.

- `act(memory, message, mode, first)` gives the action, or -1 in a test where no rule matches.
- `learn(memory, reward, end, mode, following)` follows each action outside tests. `following` is
  the next message, and means nothing once the trial is done.
- `play(memory, episodes, trial, burst)` does both for at most `burst` steps, and gives the trial
  reached. Every module spells it out, because numba does not cache a loop that takes functions.
"""
