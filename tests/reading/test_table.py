import gzip
import io

import numpy as np
import pandas as pd
import pytest

from bakeoff.errors import Refused
from bakeoff.reading import limits


def csv(frame, **options):
    return frame.to_csv(**{"index": False} | options)


def workbook(**sheets):
    buffer = io.BytesIO()
    with pd.ExcelWriter(buffer, engine="openpyxl") as writer:
        for name, frame in sheets.items():
            frame.to_excel(writer, sheet_name=name, index=False, startrow=2, startcol=1)
            writer.sheets[name]["A1"] = "Loans of 2024"
    return buffer.getvalue()


SAVED = {
    "tabs": lambda f: csv(f, sep="\t"),
    "bars": lambda f: csv(f, sep="|"),
    "semicolons and decimal commas": lambda f: csv(f, sep=";", decimal=","),
    "quoted decimal commas": lambda f: csv(f, decimal=","),
    "old Mac line ends": lambda f: csv(f, lineterminator="\r"),
    "spaces": lambda f: csv(f).replace(",", ", "),
    "title": lambda f: "Loans, by region, 2024\n\n" + csv(f, sep=";"),
    "details that name the outcome": lambda f: "Outcome:,y,,,\nBy:,me,,,\n" + csv(f),
    "empty rows": lambda f: csv(f).replace("\n", "\n,,,,\n\n", 3),
    "empty last column": lambda f: csv(f).replace("\n", ",\n"),
    "total and note": lambda f: csv(f) + "Total,97.1,3.2,,64\nSource: the ledger\n",
    "header again": lambda f: csv(f[:90]) + csv(f[90:]),
    "pandas' index": lambda f: csv(f, index=True),
    "R's row names": lambda f: csv(f, index=True, index_label=False, sep="\t"),
    "R's row names as text": lambda f: csv(
        f.rename("car {}".format), index=True, index_label=False
    ),
    "R's defaults": lambda f: csv(f, index=True, index_label=False, sep=" ", quoting=2),
    "mean and SD": lambda f: csv(f) + "Mean,0.5,3.2,,0.3\nSD,0.3,900,,0.5\n",
    "a total on top": lambda f: csv(pd.concat([f.sum(numeric_only=True).to_frame().T, f])),
    "guarded from Excel": lambda f: csv(f.assign(share=f.share.map('="{}"'.format))),
    "titles over columns": lambda f: (
        "income,loan,,region,y\n,share,change,,\n" + csv(f, header=False)
    ),
    "titles above the names": lambda f: "Borrower,,Loan,,\n" + csv(f),
    "columns moved": lambda f: csv(f[f.columns[::-1]]),
    "other names": lambda f: csv(f.set_axis(["z <b>", '"a", b', "=c", "âge", "Y "], axis=1)),
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_a_file_as_people_save_it_equals_the_clean_one(loans, read, same, save):
    assert same(read(save(loans)), read(loans))


@pytest.mark.parametrize(
    ("encoding", "name", "level"),
    [
        ("utf-8-sig", "défaut", "Zürich"),
        ("utf-16", "défaut", "Zürich"),
        ("cp1252", "défaut", "Zürich"),
        ("cp1252", "Rückfall", "Besançon"),
        ("cp1251", "долг", "Москва"),
        ("utf-8", "просрочка", "とうきょう"),
    ],
)
def test_encodings(loans, read, encoding, name, level):
    text = csv(loans.replace("east", level).rename(columns={"y": name}))
    dataset = read(text.encode(encoding), target=name)
    assert level in dataset.predictors["region"].cat.categories


def test_a_rarer_encoding_is_named_by_the_user(loans, read, same):
    content = csv(loans.rename(columns={"y": "χρέος"})).encode("cp1253")
    with pytest.raises(Refused, match="--encoding"):
        read(content, target="χρέος")
    assert same(read(content, target="χρέος", encoding="cp1253"), read(loans))


def test_other_formats(loans, read, same):
    clean = read(loans)
    assert same(read(loans.to_parquet(), "table.parquet"), clean)
    assert same(read(gzip.compress(csv(loans).encode()), "table.csv.gz"), clean)
    sheet = read(workbook(Notes=pd.DataFrame({"about": ["text"]}), Data=loans), "table.XLSX")
    assert same(sheet, clean)
    assert (sheet.schema.sheet, sheet.schema.header_row) == ("Data", 3)


def test_two_likely_sheets_need_a_choice(loans, read):
    book = workbook(Old=loans[:100], New=loans)
    with pytest.raises(Refused, match="'Old', 'New'.*--sheet"):
        read(book, "table.xlsx")
    assert len(read(book, "table.xlsx", sheet="new").outcome.values) == 200


def test_a_last_row_of_the_level_average_is_data(loans, read):
    loans = loans.replace("east", "average").sort_values("region", ascending=False)
    assert len(read(loans[["region", "share", "y"]]).outcome.values) == 200


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "t.csv", "is empty"),
        ("a,y\n", "t.csv", "no rows"),
        ("a,b,y\n1,2,3\n1,2,3,4\n1,2,3\n", "t.csv", "Row 3 has 4 cells"),
        ("a,b,y\n1,2,3\n1,2\n", "t.csv", "Row 3 has 2 cells"),
        ('y,a\n1,b\n2,"c\n3,d\n', "t.csv", "Row 3 .* stray quote"),
        ("a,a,y\n1,2,3\n", "t.csv", "called 'a'"),
        ("a,y\n1,2\n", "t.xlsx", "workbook"),
        ("a,y\n1,2\n", "t.parquet", "Parquet"),
        ("a,y\n1,2\n", "t.csv.gz", "cannot be read"),
        ("PK", "t.zip", "archive. Unpack it"),
        ("", "t.tar.gz", "archive. Unpack it"),
        ("X", "t.rds", "files are not read"),
        ("a,y\n1,2\n", "t.feather", "as Feather"),
        (bytes(range(256)) * 4, "t.csv", "--encoding"),
        ("a,y\n" + "1,2\n" * (limits.MOST_ROWS + 1), "t.csv", "limit is 500,000"),
        ("a," * 2000 + "y\n" + "1," * 2000 + "1\n", "t.csv", "limit is 2,000"),
    ],
    ids=range(16),
)
def test_broken_files_are_refused(read, content, name, message):
    with pytest.raises(Refused, match=message):
        read(content, name)


@pytest.mark.parametrize(
    "headings",
    [
        ["What do you earn?,Which share?,Any change?,Where do you live?,Late?", "Q1,Q2,Q3,Q4,Q5"],
        ["EUR,,kg,,"],
    ],
    ids=["questions", "units"],
)
def test_headings_under_the_header_are_skipped_on_request(loans, read, same, headings):
    header, rows = csv(loans).split("\n", 1)
    text = "\n".join([header, *headings, rows])
    with pytest.raises(Refused, match=f"Rows? 2.*--skip-rows {len(headings)}"):
        read(text)
    dataset = read(text, skip_rows=len(headings))
    assert same(dataset, read(loans))
    assert dataset.schema.dropped_rows == {"--skip-rows": len(headings)}


def test_a_header_that_lacks_its_last_name_is_not_shifted(loans, read):
    text = csv(loans.assign(extra=1), index=True, index_label="loan id").replace(",extra", "")
    with pytest.raises(Refused, match="Row 2 has 7 cells"):
        read(text)


@pytest.mark.parametrize("label", ["{} Total", "Subtotal", "Summe {}", "Σύνολο {}", ""])
def test_subtotals_are_known_by_their_sums(loans, read, same, label):
    loans = loans.sort_values("region")[["region", "income", "share", "y"]]
    blocks = []
    for region, block in loans.groupby("region"):
        total = block.sum(numeric_only=True).to_frame().T.assign(region=label.format(region))
        blocks += [block, total]
    dataset = read(pd.concat(blocks))
    assert same(dataset, read(loans))
    assert dataset.schema.dropped_rows == {"a total of other rows": 3}


def test_a_label_with_the_word_total_is_data(loans, read):
    loans = loans.replace("east", "total hip")[["region", "income", "share", "y"]]
    loans.loc[199, "region"] = "Total Energies"
    assert len(read(loans).outcome) == 200


def test_typed_columns_of_parquet(loans, read):
    typed = loans.assign(
        day=pd.date_range("2024-01-01", periods=200),
        wait=pd.to_timedelta(loans.income, "h"),
        late=pd.array([True, False, None, True] * 50),
        visits=pd.array([1, 2, None, 4] * 50),
        region=loans.region.astype("category"),
    )
    dataset = read(typed.to_parquet(), "table.parquet")
    assert list(dataset.schema.dropped_columns) == ["day"]
    assert np.allclose(dataset.predictors["wait"], loans.income / 24, rtol=1e-12)
    assert dataset.schema.columns["late"].levels == ["TRUE", "FALSE"]
    assert dataset.predictors["visits"].isna().sum() == 50


def test_a_duration_of_any_length_is_a_number(loans, read):
    hours = np.arange(-20, 180) * 499 % 30_011 - 30
    table = loans.assign(wait=pd.to_timedelta(hours, "h"), shift=[f"{abs(h)}:00:30" for h in hours])
    dataset = read(table)
    assert np.allclose(dataset.predictors["wait"], hours / 24)
    assert np.array_equal(dataset.predictors["shift"], 3600 * abs(hours) + 30)
    assert dataset.schema.columns["wait"].unit == "days"


def test_a_central_european_code_page(loans, read):
    towns = {"east": "Łódź", "west": "Kraków", "north": "Gdańsk"}
    dataset = read(csv(loans.replace(towns)).encode("cp1250"))
    assert set(dataset.predictors["region"]) == set(towns.values())
    assert "--encoding" in dataset.schema.notes[0]


def test_pounds_in_a_windows_code_page(loans, read, same):
    text = csv(loans.assign(income=loans.income.map("£{:,}".format)))
    assert same(read(text.encode("cp1252")), read(loans))


def test_a_mean_must_hold_in_every_column(loans, read):
    loans = loans[["region", "income", "share", "change", "y"]].astype({"income": float})
    mean = loans.mean(numeric_only=True).to_frame().T.assign(region="Mean Machine")
    assert len(read(pd.concat([loans, mean])).outcome) == 200
    assert len(read(pd.concat([loans, mean.assign(y=1)])).outcome) == 201
