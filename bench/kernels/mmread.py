"""Prints the seconds that SciPy takes to read a Matrix Market file, and then to have it as CSR."""

import sys
import time

import scipy.io
import scipy.sparse


def main(path: str) -> None:
    start = time.perf_counter()
    matrix = scipy.io.mmread(path)
    read = time.perf_counter()
    matrix.tocsr()
    print(read - start, time.perf_counter() - start, scipy.__version__)


if __name__ == "__main__":
    main(sys.argv[1])
