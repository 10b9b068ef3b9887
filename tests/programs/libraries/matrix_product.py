"""usage: matrix_product.py ITERATIONS N. An iteration is one product of N x N matrices: 2 N^3 FLOPs."""

import os
import sys

import numpy

iterations, n = map(int, sys.argv[1:])
a = numpy.ones((n, n))
b = numpy.full((n, n), 0.1)
for _ in range(iterations):
    product = a @ b
with open(os.environ.get("RESULTS", os.devnull), "a") as results:
    print(product[-1, -1].hex(), file=results)
