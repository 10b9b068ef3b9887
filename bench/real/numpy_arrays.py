"""Whole-array arithmetic, as a script that never leaves NumPy does it."""

import hashlib

import numpy as np

rng = np.random.default_rng(1)

heat = rng.random((1000, 1000))
for _ in range(300):
    heat[1:-1, 1:-1] = 0.25 * (heat[2:, 1:-1] + heat[:-2, 1:-1] + heat[1:-1, 2:] + heat[1:-1, :-2])

matrix = rng.random((1500, 1500))
for _ in range(12):
    matrix = matrix @ matrix / 750

waves = rng.random(1_000_000)
for _ in range(60):
    waves = np.exp(-np.sin(waves))

print("result", hashlib.sha1(heat.tobytes() + matrix.tobytes() + np.sort(waves).tobytes()).hexdigest())
