import tracemalloc

import numpy as np
import pytest
from scipy import ndimage

from lecture_lib import KNNClassifier, datasets
from lecture_lib.distances import euclidean
from lecture_lib.tangent import smooth, tangent_distance, tangent_vectors

IMAGES = smooth(datasets.digits().X[:12])


@pytest.mark.parametrize("sides", [1, 2])
def test_distance_is_a_least_squares_residual(sides):
    for a, b in zip(IMAGES[:6], IMAGES[6:], strict=True):
        T = np.vstack([tangent_vectors(a), tangent_vectors(b)][:sides]).T
        residual = np.linalg.lstsq(T, b - a)[1].item() ** 0.5
        assert tangent_distance(a, b, sides) == pytest.approx(residual)


def test_each_side_shortens_the_distance():
    a, b = IMAGES[:6], IMAGES[6:]
    assert (tangent_distance(a, b) < tangent_distance(a, b, 1)).all()
    assert (tangent_distance(a, b, 1) < euclidean(a, b)).all()
    np.testing.assert_allclose(tangent_distance(a, b), tangent_distance(b, a))


@pytest.mark.parametrize(
    ("which", "matrix", "shift"),
    [
        (0, [[0, 0], [0, 0]], [0, 1]),
        (1, [[0, 0], [0, 0]], [1, 0]),
        (2, [[0, -1], [1, 0]], [0, 0]),
        (3, [[1, 0], [0, 1]], [0, 0]),
        (4, [[-1, 0], [0, 1]], [0, 0]),
        (5, [[0, 1], [1, 0]], [0, 0]),
    ],
)
def test_tangents_are_derivatives_of_the_transformations(which, matrix, shift):
    image, step = smooth(IMAGES[0], 1), 1e-3
    A = np.eye(2) + step * np.array(matrix)
    offset = 7.5 - A @ [7.5, 7.5] + step * np.array(shift)
    moved = ndimage.affine_transform(image.reshape(16, 16), A, offset, mode="nearest").ravel()
    assert np.corrcoef(moved - image, tangent_vectors(image)[which])[0, 1] > 0.95


def test_the_range_of_the_pixels_does_not_matter():
    X, y = datasets.digits()
    found = [
        KNNClassifier(3, "tangent").fit(Z[:200], y[:200]).kneighbors(Z[200:230])[1]
        for Z in (X, 2 * X - 1, 255 * X)
    ]
    assert np.array_equal(found[0], found[1]) and np.array_equal(found[0], found[2])


def test_other_data_are_refused():
    with pytest.raises(ValueError, match="square images"):
        KNNClassifier(metric="tangent").fit(*datasets.penguins())


def test_a_table_of_distances_is_worked_through_in_blocks(two_threads):
    images = np.random.default_rng(0).random((130, 256))
    tracemalloc.start()
    table = tangent_distance(images[:70, None], images[70:])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 60e6  # the tangents of all the pairs would take 120 MB
    np.testing.assert_allclose(table[41], tangent_distance(images[41], images[70:]))
