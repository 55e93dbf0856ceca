import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import tifffile
from PIL import Image, ImageDraw
from reading import stained
from scipy import ndimage
from sections import DISCS, EOSIN, HAEMATOXYLIN, texture
from selenium import webdriver
from selenium.webdriver.common.by import By

ODD_NAME = '<img src=x onerror="document.title=1"> & #1?%20é'


def section(strength=1.0):
    amounts = [(0.1 + 0.7 * (DISCS > 0)) * strength, 0.3 + 0.06 * texture(1)]
    return stained([HAEMATOXYLIN, EOSIN], amounts)


def blurred(rgb, pixels):
    noise = np.random.default_rng(1).normal(0, 1.5, rgb.shape)
    return (
        (ndimage.gaussian_filter(rgb * 1.0, (pixels, pixels, 0)) + noise).clip(0, 255).astype("u1")
    )


def quality_of(tilewave, pictures, mpp=0.5):
    for name, rgb in pictures.items():
        Image.fromarray(rgb).save(f"{name}.jpg", quality=80)
    tilewave("nuclei", *[f"{name}.jpg" for name in pictures], "-o", "out", "--mpp", mpp)
    return pd.read_csv("out/summary.csv").set_index("slide")


def test_blur_is_measured_on_a_real_slide(tilewave, data):
    sharp = tifffile.imread(data / "slides/CMU-1-Small-Region.svs")
    soft = blurred(sharp, 4)
    half = np.concatenate([sharp[:1700], soft[1700:]])
    shares = quality_of(tilewave, {"sharp": sharp, "soft": soft, "half": half}).blurred_fraction
    assert shares["sharp"] < 0.03
    assert shares["soft"] > 0.95
    assert 0.3 < shares["half"] < 0.7


def test_the_strength_of_each_stain(tilewave):
    found = quality_of(tilewave, {"usual": section(), "faded": section(0.5)})
    assert found.haematoxylin_strength.tolist() == pytest.approx([0.8, 0.4], abs=0.07)
    assert found.eosin_strength.tolist() == pytest.approx([0.4, 0.4], abs=0.05)


def test_only_pen_over_the_tissue_counts(tilewave):
    pictures = {}
    for name, left in [("over", 700), ("beside", 1700)]:
        picture = Image.new("RGB", (2000, 1400), (243, 243, 243))
        picture.paste(Image.fromarray(np.tile(section()[::4, ::4], (12, 12, 1))), (100, 100))
        ImageDraw.Draw(picture).rectangle([left, 0, left + 150, 1400], (20, 110, 70))
        pictures[name] = np.array(picture)
    shares = quality_of(tilewave, pictures, 2).pen_fraction
    assert shares["over"] == pytest.approx(150 / 1200, abs=0.04)
    assert shares["beside"] == 0


@pytest.fixture
def browser(tmp_path):
    options = webdriver.ChromeOptions()
    # No name resolves, so the pages can only work offline.
    offline = "--host-resolver-rules=MAP * ~NOTFOUND"
    for flag in ["--headless", "--no-sandbox", "--disable-dev-shm-usage", offline]:
        options.add_argument(flag)
    options.add_argument(f"--user-data-dir={tmp_path}/browser")
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        yield driver


def test_the_pages_in_a_browser(tilewave, browser):
    Path("Jane Roe").mkdir()
    pictures = {f"s{n}": section(1 + n / 100)[: 200 + 20 * n] for n in range(2, 11, 2)}
    pictures |= {ODD_NAME: section(), "soft": blurred(section(), 4), "faded": section(0.6)[:160]}
    for name, rgb in pictures.items():
        Image.fromarray(rgb).save(f"Jane Roe/{name}.png")
    Path("Jane Roe/<b>broken.svs").write_text("no slide")
    tilewave("nuclei", "Jane Roe", "-o", "out", "--mpp", 0.5, status=1)
    browser.get(Path("out/index.html").resolve().as_uri())

    def column(number):
        return [
            cell.text
            for cell in browser.find_elements(By.CSS_SELECTOR, f"#slides td:nth-child({number})")
        ]

    def sort_by(name):
        browser.find_element(By.XPATH, f"//button[.='{name}']").click()

    remarks = dict(zip(column(2), column(3), strict=True))
    assert set(remarks) == set(pictures)
    assert "blurred" in remarks["soft"]
    assert "low haematoxylin_strength" in remarks["faded"]
    assert remarks[ODD_NAME] == remarks["s4"] == ""
    assert browser.find_element(By.CLASS_NAME, "failed").text.startswith("<b>broken.svs failed")
    assert "Jane" not in browser.page_source
    assert browser.title == "Cohort"
    assert all(
        image.get_property("naturalWidth") > 0
        for image in browser.find_elements(By.TAG_NAME, "img")
    )
    counts = sorted(pd.read_csv("out/summary.csv").nuclei)
    for expected in [counts, counts[::-1]]:
        sort_by("nuclei")
        assert list(map(int, column(4))) == expected
    sort_by("slide")
    assert column(2)[2:7] == ["s2", "s4", "s6", "s8", "s10"]

    browser.find_element(By.LINK_TEXT, ODD_NAME).click()
    assert browser.find_element(By.TAG_NAME, "h1").text == f"{ODD_NAME}.png"

    def shown():
        images = browser.find_elements(By.TAG_NAME, "img")
        return [image.get_attribute("class") for image in images if image.is_displayed()]

    assert shown() == ["plain", "marked"]
    browser.find_element(By.ID, "outlines").click()
    assert shown() == ["plain", "plain"]


def test_another_index_page_is_left_alone(tilewave, slide):
    Path("index.html").write_text("mine")
    tilewave("nuclei", slide, "-o", ".", "--write", "table")
    assert Path("index.html").read_text() == "mine"
    assert "synthetic/report.json" in Path("tilewave-index.html").read_text()
