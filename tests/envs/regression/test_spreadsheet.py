import re

import numpy as np
import pytest

from exapt_envs.regression.spreadsheet import read

COLUMNS = [[0.5, -2, 3.25], [1200.5, 4, 0.001]]


@pytest.fixture
def load(tmp_path):
    def load(content, target=None, inputs=None, decimal=None):
        file = tmp_path / f"{len(list(tmp_path.iterdir()))}.csv"
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read(str(file), target, inputs, decimal)

    return load


@pytest.mark.parametrize(
    "content",
    [
        "x,y\n0.5,1200.5\n-2,4\n3.25,0.001\n",
        "\ufeffx,y\r\n0.5,1200.5\r\n-2,4\r\n3.25,1E-3",
        "x,y\r0.5,1200.5\r-2,4\r3.25,.001\r",
        "\n x , y \n\n0.5, 1200.5  \n,\n-2,+4\n3.25,0.001\n\n\n",
        '"x","y"\n"0.5","1,200.5"\n"\u22122","4"\n"3.25","0.001"\n',
        "x;y\n0,5;1200,5\n-2;4\n3,25;0,001\n",
        "sep=;\nx;y;\n0,5;1.200,5;\n-2;4;\n3,25;1,0E-3;\n",
        "x;y\n0.5;1200.5\n-2;4\n3.25;0.001\n",
        'x,y\n"0,5","1 200,5"\n-2,4\n"3,25","0,001"\n',
        "x\ty\n0,5\t1200,5\n-2\t4\n3,25\t0,001\n",
        "# x y\n  0.5  1200.5\n -2    4\n# a remark\n3.25 0.001\n",
        "Trial 7,\nMeasured in March, by me\n\nx,y\n0.5,1200.5\n-2,4\n3.25,0.001\n",
        "Exported,2024\nx,y\n0.5,1200.5\n-2,4\n3.25,0.001\n",
        ",x,y\n0,0.5,1200.5\n1,-2,4\n2,3.25,0.001\n",
        "0.5,1200.5\n-2,4\n3.25,0.001\n",
        "A title\n0.5,1200.5\n-2,4\n3.25,0.001\n",
    ],
)
def test_files_as_people_save_them(load, content):
    table = load(content)
    assert (table.names, table.columns.tolist()) == (("x", "y"), COLUMNS)


def test_columns_are_chosen_by_name_and_others_may_hold_anything(load):
    content = 'Y,note,X\n1200.5,"a, b",0.5\n4,,-2\n0.001,größer,3.25\n'.encode("cp1252")
    assert load(content, "y", ("x",)).columns.tolist() == COLUMNS


@pytest.mark.parametrize("separator", ",;\t| ")
def test_plain_numbers_equal_those_read_cell_by_cell(load, separator):
    values = np.random.default_rng(0).normal(size=(50, 3)) * [1e-9, 1, 1e20]
    content = "\n".join(separator.join(map(repr, row)) for row in values.tolist())
    # A comment sends the file the slow way.
    for ending in "", "\n\n", "\n# the end\n":
        assert np.array_equal(load(content + ending).columns, values.T)


def test_an_ambiguous_comma_takes_an_option(load):
    content = "x\ty\n1\t1,250\n2\t3\n"
    with pytest.raises(ValueError, match=r"line 2: the comma in '1,250'.*decimal="):
        load(content)
    assert [load(content, decimal=mark).columns[1, 0] for mark in ".,"] == [1250, 1.25]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("x,y\n1,2\n\n3,\n5,6\n", "line 4, column 2 ('y'): the value is missing"),
        ("x,y\n1,2\n,4\n5,6\n", "line 3, column 1 ('x'): the value is missing"),
        ("x,y\n1,oops\n3,4\n5,6\n", "line 2, column 2 ('y'): 'oops' is not a number"),
        ("1,oops\n3,4\n5,6\n", "line 1, column 2 ('y'): 'oops' is not a number"),
        ("x,y\nNA,NA\n3,4\n5,6\n", "line 2, column 1 ('x'): 'NA' is not a number"),
        ("x,y\n1,2\n#N/A,#N/A\n5,6\n", "line 3, column 1 ('x'): '#N/A' is not a number"),
        ("x,y\n1,2\n3,nan\n", "'nan' is not a number"),
        ("x,y\n1,2\n3,1_0\n", "'1_0' is not a number"),
        ("x,y\n1,2\n3,inf\n", "'inf' is too large"),
        ("x;y\n0,5;2\n0,25;1.5\n", "line 3, column 2 ('y'): '1.5' is not a number"),
        ("x,y\n1,2\n3,4,5\n6,7\n", "line 3 has 3 cells, not 2"),
        ("x,y\n1,5,2,5\n3,5,4,5\n", "line 1 names 2 columns, but the rows have 4"),
        ("day,x,y\nMon,1,2\nTue,3,4\n", "list the others as inputs"),
        ("x,y\n", "no row has numbers"),
        ("", "no row has numbers"),
        ("x,y\n1,2\n".encode("utf-16"), "not UTF-8"),
    ],
)
def test_faults_are_placed(load, content, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        load(content)
