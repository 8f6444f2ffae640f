# Normal modes of random spring networks, with the work left to LAPACK.
# property: none
# run: /usr/bin/python3 $SOURCE
import numpy as np

MASSES, NETWORKS = 800, 10


def stiffness_matrix(rng):
    springs = rng.random((MASSES, MASSES))
    springs += springs.T
    return np.diag(springs.sum(axis=1)) - springs


def participation(modes):
    weight = modes * modes
    return 1 / (MASSES * np.einsum("ij,ij->j", weight, weight))


def main():
    rng = np.random.default_rng(5)
    ratio = np.zeros(MASSES)
    for _ in range(NETWORKS):
        _, modes = np.linalg.eigh(stiffness_matrix(rng))
        ratio += participation(modes)
    print("mean participation ratio", ratio.mean() / NETWORKS)


main()
