"""Has four programs write the spreadsheets in data/attachments/sheets/. Takes no arguments."""

import datetime as dt
from pathlib import Path
from typing import Any

import openpyxl
import xlsxwriter
from libreoffice import convert
from odf import number, style, table, text
from odf.opendocument import OpenDocumentSpreadsheet
from openpyxl.styles import Font

OUT = Path(__file__).parent / "data" / "attachments" / "sheets"
MOMENT = dt.datetime(2024, 3, 5, 14, 7, 9)
NUMBERS = [0, 7, -7.5, 0.256, 1.005, 1234567.891]
FORMATS: dict[str, list[Any]] = {
    "General": [*NUMBERS, 0.1 + 0.2, 1 / 3, 0.00001, 123456789012],
    **dict.fromkeys(["0", "0.00", "#,##0", "#,##0.00", "#.##", "0.0#", "000000", "0.0%", "0.00E+00"], NUMBERS),
    **dict.fromkeys(["##0.0E+0", '#,##0.0,,"M"', '0.0 "kg"', '"$"#,##0.00', "#,##0.00\\ [$€-407]"], NUMBERS),
    **dict.fromkeys(["#,##0.00_);[Red]\\(#,##0.00\\)", '+0.0;\\-0.0;"nil"', "0;\\-0;", '0"%"'], NUMBERS),
    '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)': [0, 7, -7.5, "text"],
    '[>=1000]0.0,"k";[<0]"minus "0;0': [5, -5, 1250],
    "0%": [0, 7, -7.5, 0.256],
    "0.0E+00": [9.99, 0.00012],
    "000\\-0000": [5551234],
    **dict.fromkeys(["# ?/?", "# ??/??", "# ?/8", "?/?"], [0.5, 2.75, 3.14159, -1.3, 4]),
    '"No. "@': ["12a"],
    **{
        code: [MOMENT, dt.datetime(1999, 12, 31)]
        for code in [
            "yyyy\\-mm\\-dd",
            "dd/mm/yyyy",
            "m/d/yy",
            "d\\-mmm\\-yy",
            "dddd, mmmm d, yyyy",
            "ddd dd\\.mm\\.",
            "[$-407]dddd, d\\. mmmm yyyy",
            "[$-40C]d mmmm yyyy",
            'yyyy"年"m"月"d"日"',
            "yyyy\\-mm\\-dd hh:mm:ss",
            "h:mm AM/PM",
            "mm:ss",
        ]
    },
    "[h]:mm": [1.5, 0.03125],
    "[mm]:ss": [0.0625],
    "mm:ss.00": [83.25 / 86400],
}

# A table under a title and an empty row, with an empty column before it. B5:B6 are merged too.
TITLE = "Marks, spring term"
HEADER = ["Class", "Name", "Sat on", "Share", "Fee", "Passed"]
ROWS: list[list[Any]] = [
    ["7a", "Zoë", dt.date(2024, 3, 5), 0.715, 1234.5, True],
    [None, "Иван | 東京", dt.date(2024, 12, 1), 0.5, 20, False],
]
CODES = ["General", "General", "dd\\.mm\\.yyyy", "0.0%", '#,##0.00" €"', "General"]
TOTAL = 1254.5


def write_formats() -> None:
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Formats"
    sheet.column_dimensions["B"].width = 60
    for code, values in FORMATS.items():
        for value in values:
            sheet.append([f"{code} of {value}", value])
            sheet.cell(sheet.max_row, 2).number_format = code
    book.save(OUT / "formats.openpyxl.xlsx")


def export_as_shown(name: str) -> None:
    """What LibreOffice shows of a file in English: tabs, no quotes, UTF-8."""
    convert(OUT / name, OUT / f"{name}.csv", "csv:Text - txt - csv (StarCalc):9,,76,1,,0,false,true,true")


def write_with_openpyxl(path: Path) -> None:
    book = openpyxl.Workbook()
    book.epoch = openpyxl.utils.datetime.CALENDAR_MAC_1904
    sheet = book.active
    sheet.title = "Marks"
    for row in [[TITLE], [], [], HEADER, *ROWS, [], ["Total", None, None, None, "=SUM(F5:F6)"]]:
        sheet.append([None, *row])
    for cells in sheet["B5:G8"]:
        for cell, code in zip(cells, CODES, strict=True):
            cell.number_format = code
    sheet.merge_cells("B1:G1")
    sheet.merge_cells("B5:B6")
    second = book.create_sheet("Été 2")
    second["A1"] = "Closed"
    second["A1"].font = Font(strike=True)
    book.save(path)


def write_with_xlsxwriter(path: Path) -> None:
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet("Marks")
        formats = [book.add_format({"num_format": code}) for code in CODES]
        sheet.merge_range("B1:G1", TITLE)
        sheet.write_row("B4", HEADER)
        sheet.merge_range("B5:B6", "")
        for row, values in enumerate(ROWS, 4):
            for column, value in enumerate(values):
                sheet.write(row, column + 1, value, formats[column])
        sheet.write("B8", "Total")
        sheet.write_formula("F8", "=SUM(F5:F6)", formats[4], TOTAL)
        book.add_worksheet("Été 2").write("A1", "Closed", book.add_format({"font_strikeout": True}))


def write_with_odfpy(path: Path) -> None:
    book = OpenDocumentSpreadsheet()

    def add_style(name: str, data: Any, parts: list[Any]) -> None:
        for part in parts:
            data.addElement(number.Text(text=part) if isinstance(part, str) else part)
        book.styles.addElement(data)
        book.automaticstyles.addElement(style.Style(name=name, family="table-cell", datastylename=f"{name}Data"))

    day = [number.Day(style="long"), ".", number.Month(style="long"), ".", number.Year(style="long")]
    add_style("day", number.DateStyle(name="dayData"), day)
    share = number.Number(decimalplaces=1, minintegerdigits=1)
    add_style("share", number.PercentageStyle(name="shareData"), [share, "%"])
    fee = number.Number(decimalplaces=2, minintegerdigits=1, grouping=True)
    add_style("fee", number.NumberStyle(name="feeData"), [fee, " €"])
    struck = style.Style(name="struck", family="table-cell")
    struck.addElement(style.TextProperties(textlinethroughstyle="solid"))
    book.automaticstyles.addElement(struck)

    def words(value: str, **attributes: Any) -> Any:
        cell = table.TableCell(valuetype="string", **attributes)
        cell.addElement(text.P(text=value))
        return cell

    def values(row: list[Any]) -> list[Any]:
        return [
            words(row[1]),
            table.TableCell(valuetype="date", datevalue=row[2].isoformat(), stylename="day"),
            table.TableCell(valuetype="percentage", value=row[3], stylename="share"),
            table.TableCell(valuetype="float", value=row[4], stylename="fee"),
            table.TableCell(valuetype="boolean", booleanvalue=row[5]),
        ]

    def add_sheet(name: str, rows: list[list[Any]]) -> None:
        sheet = table.Table(name=name)
        for cells in rows:
            row = table.TableRow(numberrowsrepeated=1 if cells else 2)
            for cell in [table.TableCell(), *cells]:
                row.addElement(cell)
            sheet.addElement(row)
        book.spreadsheet.addElement(sheet)

    total = table.TableCell(valuetype="float", value=TOTAL, formula="of:=SUM([.F5:.F6])", stylename="fee")
    marks = [
        [words(TITLE, numbercolumnsspanned=6), table.CoveredTableCell(numbercolumnsrepeated=5)],
        [],
        [words(name) for name in HEADER],
        [words(ROWS[0][0], numberrowsspanned=2), *values(ROWS[0])],
        [table.CoveredTableCell(), *values(ROWS[1])],
        [],
        [words("Total"), table.TableCell(numbercolumnsrepeated=3), total],
    ]
    add_sheet("Marks", marks)
    add_sheet("Été 2", [[words("Closed", stylename="struck")]])
    book.save(path)


def write_features(path: Path) -> None:
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet("Ferries")
        rows: list[list[Any]] = [["Month", "Code", "Trips"], ["July", "x", 31], ["August", "y", 42], ["Draft", "z", 0]]
        for place, row in enumerate(rows):
            sheet.write_row(place, 0, row)
        sheet.set_column("B:B", None, None, {"hidden": True})
        sheet.set_row(3, None, None, {"hidden": True})
        sheet.write_rich_string("A5", "10", book.add_format({"font_script": 1}), "6", " litres")
        sheet.write("C5", "two\nlines")
        sheet.write_url("A6", "https://example.org/tides", string="Tides")
        sheet.write_formula("C6", "=1/0", None, "#DIV/0!")
        sheet.write_comment("C2", "Or more?")
        sheet.insert_textbox("E2", "In a box")
        chart = book.add_chart({"type": "column"})
        chart.add_series({"name": "Trips", "categories": "=Ferries!$A$2:$A$3", "values": "=Ferries!$C$2:$C$3"})
        chart.set_title({"name": "Crossings"})
        sheet.insert_chart("E10", chart)
        secret = book.add_worksheet("Secret")
        secret.write("A1", "Unseen")
        secret.hide()


def main() -> None:
    OUT.mkdir(parents=True, exist_ok=True)
    write_formats()
    write_with_openpyxl(OUT / "marks.openpyxl.xlsx")
    write_with_xlsxwriter(OUT / "marks.xlsxwriter.xlsx")
    write_with_odfpy(OUT / "marks.odfpy.ods")
    write_features(OUT / "features.xlsxwriter.xlsx")
    for ending in ("xlsx", "ods"):
        for locale in ("en-US", "de-DE"):
            convert(OUT / "formats.openpyxl.xlsx", OUT / f"formats.{locale}.{ending}", locale=locale)
        for locale in ("en-US", "de-DE", "ru-RU"):
            convert(OUT / "marks.openpyxl.xlsx", OUT / f"marks.{locale}.{ending}", locale=locale)
        convert(OUT / "features.xlsxwriter.xlsx", OUT / f"features.en-US.{ending}")
        # In German it changes some formats as it opens the file.
        export_as_shown(f"formats.de-DE.{ending}")
    export_as_shown("formats.openpyxl.xlsx")


if __name__ == "__main__":
    main()
