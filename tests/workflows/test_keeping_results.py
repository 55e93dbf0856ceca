"""No input is passed over in silence, no result is lost, and no name is given away."""

import csv
import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import scanners
import tifffile
from PIL import Image
from reading import EVERYTHING, report_of, summary_of
from scanners import HALF_A_MICROMETRE, on_glass, save_section, section

RELEASED = Path(__file__).parents[1] / "released"


@pytest.fixture
def nuclei(tilewave):
    return lambda *arguments, **how: tilewave("nuclei", *arguments, "-o", "out", **how)


def counts(key="path"):
    return {row[key]: int(row["nuclei"]) for row in summary_of("out")}


def failures():
    if not Path("out/failures.csv").exists():
        return {}
    with open("out/failures.csv", newline="") as file:
        return {row["path"]: (row["outcome"], row["reason"]) for row in csv.DictReader(file)}


def files_in(folder):
    found = [path for path in Path(folder).rglob("*") if path.is_file()]
    return {str(path.relative_to(folder)): path.read_bytes() for path in found}


def save_in_one_size(name, columns):
    """Files of one length, which differ only in their middles."""
    Path(name).parent.mkdir(exist_ok=True)
    tifffile.imwrite(name, on_glass(section(columns), (512, 768), (0, 256)), **HALF_A_MICROMETRE)
    os.utime(name, ns=(10**18, 10**18))
    return name


def test_commands_at_once_keep_all_their_results_and_failures(nuclei):
    names = [save_section(f"patient{number}/HE.png", number) for number in range(2, 8)]
    with ThreadPoolExecutor(8) as pool:
        runs = [pool.submit(nuclei, name) for name in names]
        runs += [pool.submit(nuclei, name, status=1) for name in ["a.svs", "b.svs"]]
    assert all(run.result() for run in runs)
    assert counts() == {name: 4 * int(name[7]) for name in names}
    for row in summary_of("out"):
        assert (
            Path("out", row["slide"], "nuclei.csv").read_text().count("\n")
            == int(row["nuclei"]) + 1
        )
    assert set(failures()) == {"a.svs", "b.svs"}


@pytest.mark.parametrize("second", ["B/HE.tif", "A/HE.tif"])
def test_another_patients_slide_never_replaces_results(nuclei, second):
    nuclei(save_in_one_size("A/HE.tif", 3))
    first = files_in("out/HE")
    os.remove("A/HE.tif")
    nuclei(save_in_one_size(second, 5), "--resume")
    assert counts("slide") == {"HE": 12, "HE-2": 20}
    assert files_in("out/HE") == first


def test_a_cohort_that_was_moved_is_known_again(nuclei):
    nuclei(save_in_one_size("A/HE.tif", 3), save_in_one_size("B/HE.tif", 5))
    for old, new in ["AZ", "BA"]:
        shutil.copytree(old, new, copy_function=shutil.copyfile)
        shutil.rmtree(old)
    assert nuclei("A", "Z", "--resume").stdout.count("skipped as finished") == 2
    assert (counts("slide"), counts()) == ({"HE": 12, "HE-2": 20}, {"Z/HE.tif": 12, "A/HE.tif": 20})


def test_a_copy_beside_its_original_keeps_a_row_of_its_own(nuclei):
    for folder in "ABA":
        nuclei(save_section(f"{folder}/HE.png", 3))
    assert counts() == {"A/HE.png": 12, "B/HE.png": 12}


def test_files_that_no_longer_match_are_moved_aside(nuclei):
    nuclei(save_section("a.png", 3), save_section("b.png", 4), *EVERYTHING, "--split", 5)
    Path("out/a/notes.txt").write_text("mine")
    first = files_in("out/a")
    result = nuclei("a.png", "--write", "table", "--method", "stain")
    assert "moved to out/a/earlier-1" in result.stdout
    assert set(os.listdir("out/a")) == {"nuclei.csv", "report.json", "notes.txt", "earlier-1"}
    assert {**files_in("out/a/earlier-1"), "notes.txt": b"mine"} == first
    assert len({row["parameters"] for row in summary_of("out")}) == 2


def test_files_that_still_match_stay(nuclei):
    nuclei(save_section("a.png", 3), "--write", "labels,geojson", "--split", 5)
    nuclei("a.png", "--write", "table")
    assert "skipped" in nuclei("a.png", "--write", "table,labels", "--resume").stdout
    nuclei("a.png", "--write", "geojson")
    assert set(report_of("out/a")["files"]) == {"nuclei.csv", "labels.ome.tif", "nuclei.geojson"}
    assert sorted(os.listdir("out/a/earlier-1")) == [f"nuclei-000{n}.geojson" for n in "123"]


def test_all_that_lies_in_a_folder_is_accounted_for(nuclei):
    scan = on_glass(section(3), (256, 256), (0, 0))
    scanners.hamamatsu_vms("in", "vms", scan)
    for folder, name in [("in", "x"), ("in", "y"), ("in/series", "z")]:
        scanners.dicom(folder, name, scan)
    tifffile.imwrite("in/a.qptiff", scan, **HALF_A_MICROMETRE)
    os.rename(save_section("in/b.png", 3), "in/no extension")
    save_section("in/more/c.png", 3)
    for name in ["notes.txt", "d.czi"]:
        Path("in", name).write_text("text")
    assert "--recursive" in nuclei("in", status=1).stderr
    slides = ["vms.vms", "x0.dcm", "y0.dcm", "series/z0.dcm", "a.qptiff", "no extension"]
    assert counts() == {f"in/{name}": 12 for name in slides}
    outcomes = {path: outcome for path, (outcome, _) in failures().items()}
    assert outcomes == {
        "in/d.czi": "failed",
        "in/more": "passed over",
        "in/notes.txt": "passed over",
    }

    for name in ["notes.txt", "d.czi"]:
        os.remove(f"in/{name}")
    assert nuclei("in", "--recursive", "--resume").stdout.count("skipped") == 6
    assert (counts()["in/more/c.png"], failures()) == (12, {})
    nuclei(*sorted(Path("in").glob("vms*")))
    assert (len(counts()), set(failures())) == (7, {"in/vms-0.jpg", "in/vms_map.jpg"})


def test_a_slide_in_several_files_is_known_by_all_of_them(nuclei):
    for columns in [3, 4]:
        scanners.hamamatsu_vms("in", "HE", on_glass(section(columns), (256, 256), (0, 0)))
        nuclei("in/HE.vms", "--resume")
    assert counts("slide") == {"HE": 12, "HE-2": 16}


def test_a_failure_stays_listed_until_its_slide_succeeds(nuclei):
    nuclei("a.png", status=1)
    nuclei(save_section("b.png", 3))
    assert "no such file" in failures()["a.png"][1]
    nuclei(save_section("a.png", 3))
    assert set(os.listdir("out")) == {"a", "b", "summary.csv", "index.html"}


def test_a_pixel_size_for_one_slide_leaves_the_others_alone(nuclei):
    Image.fromarray(section(3).repeat(2, 0).repeat(2, 1)).save("silent.png")
    names = [save_section("stated.png", 3), "silent.png"]
    assert "--default-mpp" in nuclei(*names, status=1).stderr
    Path("list.csv").write_text("File;MPP\nstated.png;\nsilent.png;0,25\n")
    for arguments in [[*names, "--default-mpp", 0.25], ["list.csv", "--default-mpp", 1]]:
        assert nuclei(*arguments).stderr == ""
        assert [(row["mpp"], row["nuclei"]) for row in summary_of("out")] == [
            ("0.5", "12"),
            ("0.25", "12"),
        ]
    (warning,) = nuclei(*names, "--mpp", 0.25).stderr.splitlines()
    assert "warning: stated.png: the file states pixels of 0.5 um" in warning


def test_a_lists_own_columns_pass_into_the_summary(nuclei):
    save_section("a.png", 3)
    left = {"type": "Polygon", "coordinates": [[[0, 0], [96, 0], [96, 999], [0, 999]]]}
    Path("left.geojson").write_text(json.dumps(left))
    Path("list.csv").write_text('path,roi,Patient,nuclei,change\na.png,left.geojson,"=é,1",x,-3\n')
    for inputs in [["list.csv"], ["a.png", "--roi", "left.geojson", "--method", "stain"]]:
        nuclei(*inputs)
        (row,) = summary_of("out")
        assert [row[key] for key in ["nuclei", "Patient", "list_nuclei", "change"]] == [
            "4",
            "'=é,1",
            "x",
            "-3",
        ]


def test_many_slides_of_one_name(nuclei):
    for number in range(2000):
        Path(str(number)).mkdir()
    first = [save_section(f"{number}/HE.png", 2 + number) for number in [0, 1]]
    Path("list.txt").write_text("".join(f"{number}/HE.png\n" for number in range(2000)))
    for number in range(2, 2000):
        Path(f"{number}/HE.png").write_text("no picture")
    nuclei("list.txt", status=1)
    assert (list(counts()), len(failures())) == (first, 1998)


def test_no_output_names_what_the_user_has_not(nuclei, tmp_path):
    secret = tmp_path / "SURNAME_MRN123"
    save_section(secret / "SURNAME.png", 3)
    everything = {"type": "Polygon", "coordinates": [[[0, 0], [999, 0], [0, 999]]]}
    (secret / "SURNAME.geojson").write_text(json.dumps(everything))
    (secret / "SURNAME.svs").write_text("damaged")
    Path("given").mkdir()
    for suffix in ["png", "geojson", "svs"]:
        Path(f"given/case001.{suffix}").symlink_to(secret / f"SURNAME.{suffix}")
    options = ["--roi", "given/case001.geojson", "--mpp", 0.6, "--normalize", "reinhard"]
    nuclei("given", *EVERYTHING, *options, "--target", "given/case001.png", status=1)
    for name, content in files_in("out").items():
        assert b"SURNAME" not in content, name
        assert os.fsencode(tmp_path) not in content, name
    page = Path("out/case001/report.html").read_text()
    assert all(text in page for text in ["case001.geojson", "states pixels"])
    assert "given" not in page


def test_the_results_of_a_release_are_kept_whole(nuclei):
    shutil.copytree(RELEASED / "0.1.0", "out")
    rows, files = summary_of("out"), files_in("out")
    nuclei(save_section("slides/first.png", 3), save_section("slides/third.png", 4), "--resume")
    del files["summary.csv"]
    assert files_in("out").items() > files.items()
    now = {row["slide"]: row for row in summary_of("out")}
    assert set(now) == {"first", "second", "first-2", "third"}
    assert all(now[row["slide"]].items() >= row.items() for row in rows)

    shutil.copy(RELEASED / "first.svs", "slides")
    modified = report_of("out/first")["input"]["file"]["modified_ns"]
    os.utime("slides/first.svs", ns=(modified, modified))
    nuclei("slides/first.svs", "--resume")
    assert files_in("out/first/earlier-1") == files_in(RELEASED / "0.1.0/first")
