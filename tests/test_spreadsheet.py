import pytest

from confoundry.spreadsheet import as_text


@pytest.mark.parametrize("cell", ["=1+1", "+A1", "-1+2", "@SUM(A1)", "\tx", "\r=1", " =1"])
def test_a_formula_becomes_text(cell):
    assert as_text(cell) == "'" + cell


@pytest.mark.parametrize("cell", ["", "age", "a=b", "-2", "+.5", "-1e-3", "<5"])
def test_plain_text_and_numbers_are_unchanged(cell):
    assert as_text(cell) == cell
