import io
import zipfile

import openpyxl
import pytest

from bakeoff.errors import Refused


@pytest.fixture
def sheet(loans):
    sheet = openpyxl.Workbook().active
    for row in [loans.columns, *loans.sort_values("region").itertuples(index=False)]:
        sheet.append(list(row))
    return sheet


@pytest.fixture
def read_book(read):
    def read_book(sheet, /, **options):
        buffer = io.BytesIO()
        sheet.parent.save(buffer)
        return read(buffer.getvalue(), "table.xlsx", **options)

    return read_book


def test_each_row_has_its_merged_cell(sheet, read_book, same):
    plain = read_book(sheet)
    sheet.merge_cells("D2:D40")
    assert same(read_book(sheet), plain)


def test_a_hidden_sheet_is_read_only_by_name(sheet, read_book):
    draft = sheet.parent.copy_worksheet(sheet)
    draft.title, draft.sheet_state = "Draft", "hidden"
    draft.delete_rows(102, 100)
    assert len(read_book(sheet).outcome) == 200
    assert len(read_book(sheet, sheet="Draft").outcome) == 100


def test_a_far_cell_is_refused_before_the_sheet_is_loaded(sheet, read_book):
    sheet["XFD1048576"] = "x"
    with pytest.raises(Refused, match="row 1,048,576.*stray cells"):
        read_book(sheet)


def test_a_far_cell_with_only_a_format_is_nothing(sheet, read_book):
    sheet["BZ900000"].number_format = "0.00"
    assert len(read_book(sheet).outcome) == 200


def test_a_header_of_two_rows(sheet, read_book, loans):
    sheet.insert_rows(1)
    sheet["A1"], sheet["B1"], sheet["D1"], sheet["E1"] = "income", "loan", "region", "y"
    for cells in ("A1:A2", "B1:C1", "D1:D2", "E1:E2"):
        sheet.merge_cells(cells)
    dataset = read_book(sheet)
    assert list(dataset.schema.columns) == list(loans.columns[:-1])
    assert len(dataset.outcome) == 200


def test_formulas_with_no_saved_value(sheet, read_book):
    sheet["F1"] = "ratio"
    for row in range(2, 202):
        sheet[f"F{row}"] = f"=A{row}/B{row}"
    assert "formulas" in read_book(sheet).schema.dropped_columns["ratio"]
    with pytest.raises(Refused, match="'ratio' holds formulas"):
        read_book(sheet, target="ratio")


@pytest.mark.parametrize("main", ["xl/workbook2.xml", "book/main.xml"])
def test_the_main_part_may_have_any_name(sheet, read, read_book, same, main):
    folder, name = main.split("/")
    moved = {"xl/workbook.xml": main, "xl/_rels/workbook.xml.rels": f"{folder}/_rels/{name}.rels"}
    usual, unusual = io.BytesIO(), io.BytesIO()
    sheet.parent.save(usual)
    with zipfile.ZipFile(usual) as source, zipfile.ZipFile(unusual, "w") as target:
        for part in source.namelist():
            content = source.read(part).replace(b"xl/workbook.xml", main.encode())
            target.writestr(moved.get(part, part), content)
    assert same(read(unusual.getvalue(), "table.xlsx"), read_book(sheet))
