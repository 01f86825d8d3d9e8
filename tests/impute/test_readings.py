"""Tables that have two readings: the right one is taken and named, and a flag gives the other."""

import tracemalloc
from pathlib import Path

import numpy as np
import pytest

from tests.impute.test_sheet import run
from vadviz import read_landmarks
from vadviz.impute.inputs import read_source
from vadviz.impute.source import Request

VALUES = np.random.default_rng(0).uniform(2, 9, (12, 3)).round(1)


def line(name, values):
    return ",".join([name, *(f"{value:.1f}" for value in values)]) + "\n"


LANDS = [line(f"Land {at}", values) for at, values in enumerate(VALUES)]
LANDS[3] = "Land 3,_," + LANDS[3].split(",", 2)[2]
BODY, HEADER, SUMS = "".join(LANDS), "land,a,b,c\n", VALUES.sum(axis=0)
TOP, BOTTOM = "".join(LANDS[:6]), "".join(LANDS[6:])
TOP_SUMS, BOTTOM_SUMS = VALUES[:6].sum(axis=0), VALUES[6:].sum(axis=0)
NOT_DATA = {
    "total first": (line("Total", SUMS) + BODY, "line 2."),
    "total with gaps, then average": (BODY + "Total,66.0,,\nAverage,5.5,5.5,\n", "lines 14, 15."),
    "average alone": (BODY + "Mean (all):,5.5,5.5,\n", "line 14."),
    "statistics": (BODY + "Min,2,2,2\nMax,9,9,9\nStd. dev.,2,2,\n", "lines 14, 15, 16."),
    "subtotals": (
        TOP + line("Subtotal", TOP_SUMS) + BOTTOM + line("Subtotal", BOTTOM_SUMS) + "Grand total,66,,\n",
        "lines 8, 15, 16.",
    ),
    "named subtotals first": (
        line("North total", TOP_SUMS) + TOP + line("Total South", BOTTOM_SUMS) + BOTTOM,
        "lines 2, 9.",
    ),
    "a total by another name": (line("World", SUMS) + BODY, "line 2."),
    "a total with no name": (BODY + line("", SUMS), "line 14."),
    "a padded remark": (TOP + "#check these,,,\n" + BOTTOM, "line 8."),
    "a remark with commas": (TOP + "# from here, by hand, in May, twice\n" + BOTTOM, "line 8."),
    "a row commented out": (TOP + "# Land 99,1.0,,3.0\n" + BOTTOM, "line 8."),
    "years under a row of groups": (",2023,2022,2021\n" + BODY, "line 2."),
}


def check_only_the_lands_are_read(impute, fill_with, text, *options):
    shown = fill_with(7)
    said = run(impute, text.replace("_", ""), *options)
    assert Path("out.csv").read_text() == text.replace("_", "7.0")
    expected = np.where(np.arange(36).reshape(12, 3) == 9, np.nan, VALUES)
    assert shown[0].values == pytest.approx(expected, nan_ok=True)
    return said


@pytest.mark.parametrize("name", NOT_DATA)
def test_a_row_that_is_not_data_is_named_and_left(impute, fill_with, name):
    text, lines = NOT_DATA[name]
    said = check_only_the_lands_are_read(impute, fill_with, HEADER + text)
    assert f"Not data, and left as typed: {lines}" in said and "--data-lines" in said


@pytest.mark.parametrize(
    ("names", "doubted"),
    [
        ({11: "Max"}, None),
        ({0: "Total Recall"}, "line 2."),
        ({5: "Average"}, "line 7."),
        ({0: "Average", 4: "Average", 11: "Average"}, "lines 2, 6, 13."),
        ({2: "Total", 6: "Total", 7: "Total"}, "lines 4, 8, 9."),
    ],
)
def test_a_word_alone_does_not_make_a_total(impute, fill_with, names, doubted):
    rows = [line(names[at], VALUES[at]) if at in names else row for at, row in enumerate(LANDS)]
    said = check_only_the_lands_are_read(impute, fill_with, HEADER + "".join(rows))
    assert f"Data, though named like a total: {doubted}" in said if doubted else "--data-lines" not in said


@pytest.mark.parametrize("names", ["2023,2022,2021", "2020,1990,2005", "100,50,200"])
def test_numbers_may_name_the_columns(impute, fill_with, names):
    said = check_only_the_lands_are_read(impute, fill_with, f"land,{names}\n{BODY}")
    assert f"names of columns, not for data: {names.replace(',', ', ')}." in said


def test_a_remark_with_commas_is_not_the_header(impute, fill_with):
    shown = fill_with(7)
    run(impute, "# by hand, in May\na,b\n1,5\n,2\n3,9\n")
    assert shown[0].columns == ("a", "b")


def test_one_year_may_name_the_only_column(impute, fill_with):
    shown = fill_with(7)
    run(impute, "land,2023\nA,1.5\nB,\nC,2.5\n")
    assert shown[0].columns == ("2023",) and len(shown[0].values) == 3


@pytest.mark.parametrize("seed", range(20))
def test_an_ordinary_first_or_last_row_is_data(impute, seed):
    rng = np.random.default_rng(seed)
    values = rng.lognormal(seed % 8, 1, (15, 1 + seed % 4)).round()
    text = "".join(line(f"row {at}", row) for at, row in enumerate(values))
    assert "15 rows" in run(impute, text)


def test_the_lines_of_data_can_be_given(impute, fill_with):
    check_only_the_lands_are_read(impute, fill_with, f"dose,3,5,8\n{BODY}", "--data-lines", "2-")
    text = f"{HEADER}{TOP}North,30.0,,\n{BOTTOM}"
    check_only_the_lands_are_read(impute, fill_with, text, "--data-lines", "2-7,9-14", "--overwrite")
    shown = fill_with(7)
    run(impute, "x,2023,2022\nTotal,3,\n#y,,\nz,1,2\n", "--data-lines", "1-", "--overwrite")
    assert Path("out.csv").read_text() == "x,2023,2022\nTotal,3,7\n#y,7,7\nz,1,2\n" and not shown[0].columns
    assert "no rows in those lines" in run(impute, text, "--data-lines", "90-", "--overwrite", fails=True)


@pytest.mark.parametrize("lines", ["0-3", "5-2", "two", ""])
def test_lines_that_are_none_are_refused(impute, capsys, lines):
    with pytest.raises(SystemExit):
        run(impute, HEADER + BODY, "--data-lines", lines)
    assert f"--data-lines: {lines!r}" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "filled"),
    [
        ("colour,a,b\n#ff0000,1,2\n#00ff00,_,_\n#0000ff,4,5\n", 2),
        ("rank,a,b\n#1 Ann,1,2\n#2 Bo,_,_\n#3 Cy,4,5\n# ties are left out,,\n", 2),
        ("a,b\n1,2\n#N/A,_\n4,5\n", 2),
    ],
)
def test_a_hash_may_open_a_row_of_gaps(impute, fill_with, text, filled):
    fill_with(7)
    assert f"Filled {filled} values" in run(impute, text.replace("_", ""))
    assert Path("out.csv").read_text() == text.replace("_", "7").replace("#N/A", "7")


@pytest.mark.parametrize(
    "gap", ["-nan(ind)", "nan(snan)", "1.#QNAN0", "-1.#IND00", "+nan", ".a", ".z", ".R", "._", "#NULL!"]
)
def test_other_programs_gaps_are_gaps(impute, fill_with, gap):
    fill_with(7)
    run(impute, f"a,b\n1,2\n{gap},3\n4,{gap}\n5,6\n")
    assert Path("out.csv").read_text() == "a,b\n1,2\n7,3\n4,7\n5,6\n"
    Path("face.csv").write_text(f"x0,y0,x1,y1,x2,y2\n1,2,{gap},{gap},5,6\n")
    assert np.array_equal(read_landmarks("face.csv").points, [[[1, 2], [np.nan] * 2, [5, 6]]], equal_nan=True)


def two_columns(points):
    rows = (f"{at},{x:.1f},{'' if at == 4 else f'{y:.1f}'}\n" for at, (x, y) in enumerate(points))
    return "id,x,y\n" + "".join(rows)


X, ANGLES = np.random.default_rng(0).uniform(10, 50, 39), np.linspace(0, 9, 39)
POINTS = {
    "scattered": (np.stack([X, 3 * X], axis=1), "table", "landmarks"),
    "sorted": (np.stack([np.sort(X), np.sort(X) ** 2], axis=1), "table", "landmarks"),
    "outline": (
        200 + (90 - 5 * ANGLES[:, None]) * np.c_[np.cos(ANGLES), np.sin(ANGLES)],
        "landmarks",
        "table",
    ),
}


@pytest.mark.parametrize("name", POINTS)
def test_two_columns_as_long_as_a_face(impute, fill_with, name):
    points, kind, other = POINTS[name]
    shown = fill_with(7)
    assert f"pass --kind {other}" in run(impute, two_columns(points))
    run(impute, two_columns(points), "--kind", other, "--overwrite")
    assert [source.kind for source in shown] == [kind, other]


def test_an_array_s_kind_can_be_given(impute, fill_with):
    points, shown = POINTS["scattered"][0].copy(), fill_with(7)
    points[4] = np.nan
    np.save("in.npy", points)
    assert "does not trace a face" in impute("in.npy", "-o", "a.npy")
    impute("in.npy", "-o", "b.npy", "--kind", "table")
    assert [source.values.shape for source in shown] == [(1, 39, 2), (39, 2)]
    assert "not that of images" in impute("in.npy", "-o", "c.npy", "--kind", "images", fails=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--kind images", "cannot be read as images"),
        ("--kind table --bundle menpo", "--kind does not apply"),
        ("--kind table --mask-gap white", "--mask-gap does not apply"),
        ("--kind landmarks --no-levels", "--no-levels does not apply"),
    ],
)
def test_a_flag_that_does_not_apply_is_refused(impute, options, message):
    assert message in run(impute, two_columns(POINTS["outline"][0]), *options.split(), fails=True)


@pytest.mark.slow
def test_a_large_csv_takes_a_few_times_its_size():
    rng = np.random.default_rng(0)
    values = np.where(rng.random((6000, 10)) < 0.05, np.nan, rng.normal(500, 100, (6000, 10)))
    np.savetxt(file := Path("in.csv"), values, "%.6f", ",", header=",".join("abcdefghij"), comments="")
    tracemalloc.start()
    try:
        source = read_source(Request(file, Path("out.csv")), None)
        written = source.write(np.nan_to_num(source.values, nan=7))["in.csv"]
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert written == file.read_bytes().replace(b"nan", b"7.000000")
    assert peak < 12 * file.stat().st_size
