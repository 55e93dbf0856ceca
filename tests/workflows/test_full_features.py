import numpy as np
import pytest
import shapely
import tifffile
from reading import report_of, table_of
from scipy import ndimage, stats
from skimage import feature, filters, measure

STAINS = np.array([[0.65, 0.70, 0.29], [0.216, 0.801, 0.558]])


def channels_of(rgb):
    densities = -np.log10(np.maximum(rgb, 1) / 255)
    unmixed = densities @ np.linalg.pinv(STAINS / np.linalg.norm(STAINS, axis=1, keepdims=True))
    return (rgb @ [77, 150, 29] + 128) // 256, unmixed


def moments_of(levels, unit):
    shares = np.unique(np.floor(levels + 0.5), return_counts=True)[1] / len(levels)
    varies = np.ptp(levels) > 0
    return {
        "mean": unit * levels.mean(),
        "median": unit * np.median(levels),
        "min": unit * levels.min(),
        "max": unit * levels.max(),
        "sd": unit * levels.std(),
        "entropy": measure.shannon_entropy(np.floor(levels + 0.5)),
        "energy": (shares**2).sum(),
        "skewness": stats.skew(levels) if varies else 0,
        "kurtosis": stats.kurtosis(levels) if varies else 0,
    }


def intensities_of(window, where, unit):
    # Sums of whole levels have exact halves, which must not round by chance.
    gradients = filters.sobel(window.astype(float))[where].round(9)
    edges = feature.canny(window.astype("u1"), sigma=1, mode="nearest")[where]
    return {
        **moments_of(window[where].astype(float), unit),
        **{f"gradient_{name}": value for name, value in moments_of(gradients, unit).items()},
        "edge_count": edges.sum(),
        "edge_share": edges.mean(),
    }


def texture_of(grey, inside):
    levels = np.where(inside, grey // 8, 32).astype("u1")
    matrices = feature.graycomatrix(levels, [1], np.arange(4) * np.pi / 4, 33, True)[:32, :32]
    matrices = matrices[..., matrices.sum(axis=(0, 1, 2)) > 0]
    names = ["ASM", "contrast", "correlation", "variance", "homogeneity"]
    found = {name.lower(): feature.graycoprops(matrices, name).mean() for name in names}
    found["entropy"] = feature.graycoprops(matrices, "entropy").mean() / np.log(2)
    a, b = np.mgrid[:32, :32]
    rest = []
    for counts in np.moveaxis(matrices[:, :, 0], -1, 0):
        p = counts / counts.sum()
        row = []
        for values in [a + b, abs(a - b)]:
            mean = (p * values).sum()
            entropy = stats.entropy(np.bincount(values.ravel(), p.ravel()), base=2)
            row += [mean, (p * (values - mean) ** 2).sum(), entropy]
        joint, single = stats.entropy(p.ravel()), stats.entropy(p.sum(axis=0))
        apart = stats.entropy(np.outer(p.sum(axis=0), p.sum(axis=1)).ravel())
        row += [
            (joint - apart) / single if single else 0,
            (1 - np.exp(-2 * max(0, apart - joint))) ** 0.5,
        ]
        rest.append(row[:3] + row[4:])
    names = "sum_mean sum_variance sum_entropy difference_variance difference_entropy imc1 imc2"
    return found | dict(zip(names.split(), np.mean(rest, axis=0), strict=True))


def narrowest_width(convex):
    corners = np.vstack(measure.find_contours(np.pad(convex, 1), 0.5))
    hull = np.array(shapely.MultiPoint(corners).convex_hull.exterior.coords)
    sides = np.diff(hull, axis=0)
    normals = sides[:, ::-1] * (1, -1) / np.hypot(*sides.T)[:, None]
    return np.ptp(hull @ normals.T, axis=0).min()


def expected_row(region, labels, channels, mpp):
    reach = int(4 / mpp + 1e-6) + 6
    window = tuple(slice(max(0, s.start - reach), s.stop + reach) for s in region.slice)
    inside = labels[window] == region.label
    ring = ~inside & (ndimage.distance_transform_edt(~inside) * mpp <= 4 + 1e-6)
    row = {
        "convex_area_um2": region.area_convex * mpp**2,
        "solidity": region.solidity,
        "feret_max_um": region.feret_diameter_max * mpp,
        "feret_min_um": narrowest_width(region.image_convex) * mpp,
    }
    for part, channel, where, unit in [
        ("nucleus_grey", 0, inside, 1),
        ("ring_grey", 0, ring, 1),
        ("ring_haematoxylin", 1, ring, 1 / 128),
        ("ring_eosin", 2, ring, 1 / 128),
    ]:
        found = intensities_of(channels[channel][window], where, unit)
        row |= {f"{part}_{name}": value for name, value in found.items()}
    texture = texture_of(channels[0][window], inside)
    row |= {f"haralick_{name}": value for name, value in texture.items()}
    for channel, stain in enumerate(["haematoxylin", "eosin"], 1):
        row[f"{stain}_mean"] = channels[channel][window][inside].mean() / 128
    return row


@pytest.mark.parametrize(
    ("source", "method"), [("synthetic", "stain"), ("real", "stain"), ("real", "morphological")]
)
def test_full_features_are_those_of_scikit_image(tilewave, slide, source, method, request):
    if source == "real":
        slide = request.getfixturevalue("data") / "slides/CMU-1-Small-Region.svs"
        rgb = tifffile.imread(slide)[1000:1400, 900:1300]
    else:
        rgb = tifffile.imread(slide)[350:750, 500:900]
    tifffile.imwrite("part.tif", rgb)
    options = ["--mpp", 0.5, "--features", "full", "--write", "table,labels", "--no-tissue-mask"]
    tilewave("nuclei", "part.tif", "-o", ".", "--method", method, "--tile", 150, *options)
    grey, unmixed = channels_of(rgb)
    channels = [grey]
    vectors = np.linalg.pinv(STAINS / np.linalg.norm(STAINS, axis=1, keepdims=True))
    # A level that lies at a half may round either way, so the command supplies the levels.
    for stain, weights in enumerate(128 * vectors.T):
        flags = [f"--{c}={w}" for c, w in zip(["red", "green", "blue"], weights, strict=True)]
        tilewave("apply", "weigh-densities", "part.tif", "-o", "levels.tif", *flags)
        channels.append(tifffile.imread("levels.tif"))
        assert abs(channels[-1] - (128 * unmixed[..., stain]).clip(0, 255)).max() < 0.51

    table, labels = table_of("part"), tifffile.imread("part/labels.ome.tif")
    assert report_of("part")["nuclei"] > 20
    rows = [expected_row(region, labels, channels, 0.5) for region in measure.regionprops(labels)]
    assert list(table)[17:] == [name for name in table if name in rows[0]]
    assert len(table) == 17 + len(rows[0])
    for name in rows[0]:
        assert table[name] == pytest.approx([row[name] for row in rows], abs=1e-4), name
