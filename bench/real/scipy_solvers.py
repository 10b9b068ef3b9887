"""Conjugate gradients, a dense solve and FFTs, with some plain Python between them."""

import hashlib

import numpy as np
import scipy.fft
import scipy.linalg
import scipy.sparse
import scipy.sparse.linalg

rng = np.random.default_rng(1)

side = 500
line = scipy.sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(side, side))
laplacian = scipy.sparse.kronsum(line, line, format="csr")
potential, _ = scipy.sparse.linalg.cg(laplacian, np.ones(side * side), tol=1e-10, atol=0)

order = 4000
solution = scipy.linalg.lu_solve(scipy.linalg.lu_factor(rng.random((order, order))), np.ones(order))

field = rng.random((1024, 1024))
for _ in range(30):
    field = scipy.fft.irfft2(scipy.fft.rfft2(field) * 0.999)

total = 0.0
for i in range(8_000_000):
    total += i * 0.5

print("result", hashlib.sha1(potential.tobytes() + solution.tobytes() + field.tobytes()).hexdigest(), total)
