"""Where this package's compiler takes a shorter way than Numba's, a kernel still does what Python would."""

import numba
import numpy as np
import pytest

from golf_env.compiled import inline, kernel, struct_in, subroutine

BOX = np.dtype([("first", "i2"), ("table", "i2", (3, 4))], align=True)


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("GOLF_CACHE_DIR", str(tmp_path))


def test_loops_count_as_python_does():
    def digits(start, stop, step):
        seen = 0
        for number in range(stop):
            seen = 3 * seen + number + 1
        for number in range(start, stop):
            seen = 5 * seen + number + 9
        for number in range(start, stop, step):
            seen = 7 * seen + number + 9
        return seen

    compiled = kernel(digits)
    for ends in [(0, 0, 1), (1, 4, 2), (4, 1, -2), (-3, 2, 1), (2, -3, 1), (2, -3, -1)]:
        assert compiled(*ends) == digits(*ends)
    with pytest.raises(ValueError, match="must not be zero"):
        compiled(0, 1, 0)


@pytest.mark.parametrize("order", "CF")
def test_items_and_rows_are_those_of_numpy(order):
    def shuffle(cube, narrow, out):
        row = cube[-1, narrow]
        out[0], out[1], out[2] = row[-2], cube[1][-1][narrow], cube[narrow].size + 100 * len(row)
        cube[0, -1, narrow] = row[1:][0] + 0.75
        cube[0, 0] = 7

    cubes, outs = [np.arange(24).reshape(2, 3, 4).copy(order) for _ in range(2)], np.zeros((2, 3))
    for function, cube, out in zip((shuffle, kernel(shuffle)), cubes, outs, strict=True):
        function(cube, np.uint8(1), out)
    assert np.array_equal(*cubes) and np.array_equal(*outs)


def test_a_field_and_an_array_share_one_copy_of_a_helper():
    last = inline(lambda table: table[-1, -1] + 100 * table.size)

    @kernel
    def read(data, table):
        box = struct_in(data, BOX)
        box.table[1, -2] = -5
        return last(box.table), last(table)

    box = np.zeros(1, BOX)
    box["table"][0, 2, 3] = 9
    assert read(box.view(np.uint8), np.ones((2, 2), np.int16)) == (1209, 401)
    assert box["table"][0, 1, 2] == -5
    assert len(last.signatures) == 1


def test_min_max_and_int_give_numbas_values_and_types():
    def mix(small, whole, single):
        return (
            max(small, whole),
            min(small, whole, 2),
            max(single, 1),
            min(single, single),
            int(single),
            int(small),
        )

    ours, numbas = kernel(mix), numba.njit(mix)
    for single in (-2.5, 3.5):
        numbers = np.int8(-3), 4, np.float32(single)
        assert ours(*numbers) == numbas(*numbers) == mix(*numbers)
    assert ours.nopython_signatures == numbas.nopython_signatures


def test_an_exception_passes_through_helpers_also_from_the_cache():
    @subroutine
    def halve(number):
        if number % 2:
            raise ValueError("odd")
        return number // 2

    quarter = inline(lambda number: halve(halve(number)))
    for hits in (0, 1):
        ask = kernel(lambda number: quarter(number) + 1)
        assert ask(12) == 4 and len(ask.stats.cache_hits) == hits
        with pytest.raises(ValueError, match="odd"):
            ask(6)
