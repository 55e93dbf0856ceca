"""Point operations, arithmetic and reductions against NumPy and scikit-image."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from skimage import color, filters

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
ARITHMETIC = {
    "add": np.add,
    "subtract": np.subtract,
    "multiply": np.multiply,
    "divide": np.divide,
    "minimum": np.minimum,
    "maximum": np.maximum,
}


def test_arithmetic_is_exact_then_saturates(apply, noise, saturated, dtype):
    a, b = noise(dtype, (9, 45, 2), odd=True), noise(dtype, (9, 45, 2), odd=True)
    for name, function in ARITHMETIC.items():
        expected = saturated(function(a.astype(float), b.astype(float)), dtype)
        assert_array_equal(apply(name, a, b, channels=True, tile=40), expected, name, strict=True)


def test_arithmetic_with_a_number(apply, noise, saturated, dtype):
    a = noise(dtype, odd=True)
    exact = a.astype(float)
    cases = [
        ("multiply-number", {"value": -2.5}, exact * -2.5),
        ("divide-into-number", {"value": 1000}, 1000 / exact),
        ("clamp", {"lowest": 3, "highest": 200}, np.clip(exact, 3, 200)),
        ("abs", {}, abs(exact)),
    ]
    for name, parameters, expected in cases:
        assert_array_equal(apply(name, a, tile=40, **parameters), saturated(expected, dtype), name)


def test_casts(apply, noise, saturated, dtype):
    a = noise(dtype, odd=True)
    for other in ["uint8", "int16", "int32", "float32"]:
        assert_array_equal(apply("cast", a, type=other, tile=40), saturated(a, other), strict=True)


def test_elementary_functions_are_within_a_unit_of_the_last_place(apply, noise):
    a = noise("float32", (50, 70), odd=True)
    exact = a.astype(float)
    cases = [("sqrt", {}, np.sqrt(exact)), ("log", {}, np.log(exact)), ("exp", {}, np.exp(exact))]
    cases += [("pow", {"exponent": power}, exact**power) for power in [0, 3, -2, 0.37]]
    for name, parameters, expected in cases:
        assert_allclose(
            apply(name, a, tile=40, **parameters), expected.astype("float32"), 1.2e-7, 2e-45
        )


def test_comparisons_and_select(apply, noise, dtype):
    a, b = noise(dtype, odd=True), noise(dtype, odd=True)
    for relation, expected in {"gt": a > b, "le": a <= b, "ne": a != b}.items():
        assert_array_equal(apply("compare", a, b, relation=relation) > 0, expected)
    assert_array_equal(apply("select", a > b, a, b), np.where(a > b, a, b))


def test_logic_tables_and_channels(apply, noise):
    a, b = noise("uint8"), noise("uint8")
    assert_array_equal(apply("xor", a > 99, b > 99) > 0, (a > 99) ^ (b > 99))
    table = np.sqrt(np.arange(200)).astype("float32")
    assert_array_equal(apply("look-up", a, table=table, type="float32"), table[np.minimum(a, 199)])
    assert_array_equal(apply("join-channels", a, b), np.dstack([a, b]))


def test_colour_spaces(apply, noise):
    rgb = noise("uint8", (40, 50, 3))
    hsv, lab = (apply(name, rgb, channels=True, tile=33) for name in ["rgb-to-hsv", "rgb-to-lab"])
    assert_allclose(hsv, color.rgb2hsv(rgb) * [360, 1, 1], atol=1e-4)
    assert_allclose(lab, color.rgb2lab(rgb), atol=0.01)
    assert_array_equal(apply("hsv-to-rgb", hsv, channels=True), rgb)
    assert_array_equal(apply("lab-to-rgb", lab, channels=True), rgb)


def test_reductions_leave_out_nan(apply, noise, dtype):
    a = noise(dtype, (5, 13, 21))
    if dtype == "float32":
        a[1, 2:5] = np.nan
    exact = a[~np.isnan(a)].astype(float)
    counts, _ = np.histogram(exact, 7, (-50, 230))
    cases = [
        ("extremes", {}, [exact.min(), exact.max()]),
        ("sum", {}, exact.sum()),
        ("mean", {}, exact.mean()),
        ("variance", {}, exact.var()),
        ("histogram", {"bins": 7, "lowest": -50, "highest": 230}, counts),
        ("quantile", {"share": 0.3}, np.quantile(exact, 0.3, method="inverted_cdf")),
    ]
    for name, parameters, expected in cases:
        assert_allclose(
            apply(name, a, output="out.txt", **parameters), expected, 1e-10, err_msg=name
        )


def test_otsu(apply, dtype):
    random = np.random.default_rng(1)
    a = (random.normal(60, 12, (60, 70)) + 90 * (random.random((60, 70)) < 0.3)).astype(dtype)
    assert apply("otsu", a, output="out.txt", tile=33) == pytest.approx(
        filters.threshold_otsu(a), 1e-5
    )
