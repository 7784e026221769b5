"""CSV and its relatives, streamed through pyarrow."""

import csv
import re
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from ptareport.arrays import Ints
from ptareport.tables.cells import MISSING, Column, Place
from ptareport.tables.file import DataFile
from ptareport.tables.grid import Block, Grid
from ptareport.tables.layout import COMMENT, Layout, head, refuse_summary, sniff, split

MAX_SKIPPED_LINES = 2_000_000  # above the number of rows in a spreadsheet


class Delimited(Grid):
    format = "csv"

    def __init__(self, file: DataFile, layout: Layout | None = None) -> None:
        self.file = file
        self.place = Place(str(file.path))
        lines = head(file.lines())
        self.layout = layout or sniff(lines, self.place)
        self.names = self.layout.names
        self.preamble = tuple(lines[: self.layout.start][:-1])
        # In a table of one column, "" is how pandas writes a missing value.
        empty = r'[ \t\xa0,;|"]*' if len(self.names) > 1 else r"[ \t\xa0]*"
        self._skipped = re.compile(rf"(?:{COMMENT}|{empty}|\x1a)")
        self._any_skipped = re.compile(rf"\n{self._skipped.pattern}\n")

    def blocks(self, positions: Collection[int], text: Collection[int] = ()) -> Iterator[Block]:
        decimal = self.layout.decimal([at for at in positions if at not in text])
        last_rows: list[tuple[int, list[str]]] = []
        for piece, lines, gaps in self._pieces():
            if not piece:
                yield Block({at: Column(np.empty(0), lines) for at in positions}, lines, gaps)
                continue
            try:
                table = self._parse(piece, positions, text, decimal)
            except pa.ArrowInvalid:
                try:
                    table = self._parse(piece, positions, positions, decimal)
                except pa.ArrowInvalid as error:
                    self._row_lines(piece, lines)
                    raise self.place.error("The table cannot be parsed.", "Save it again as CSV.") from error
            if table.num_rows == len(lines):
                tail = piece[-20_000:].split("\n")[:-1][-6:]
                rows = [split(line, self.layout.separator) for line in tail]
                last_rows = list(zip(lines[-len(tail) :].tolist(), rows, strict=True))
                self._row_lines(piece[piece.rfind("\n", 0, -1) + 1 :], lines[-1:])  # a quote left open at the end
            else:
                lines = self._row_lines(piece, lines)
                if table.num_rows != len(lines):
                    raise self.place.error("The quotation marks do not pair up.", "Save the table again as CSV.")
            columns = {at: Column.of_arrow(table[str(at)], lines, decimal, as_text=at in text) for at in positions}
            yield Block(columns, lines, gaps)
        refuse_summary(last_rows, text, self.place)

    def _pieces(self) -> Iterator[tuple[str, Ints, tuple[int, ...]]]:
        """The text below the header without comments and empty rows, with each line's number, and the gaps."""
        separator, start, done, skipped = self.layout.separator, self.layout.start, 0, 0
        for piece in self.file.pieces():
            first, done = done + 1, done + piece.count("\n")
            if done <= start:
                continue
            if first <= start:
                piece, first = piece.split("\n", start - first + 1)[-1], start + 1
            lines, gaps = np.arange(first, done + 1), []
            if self._any_skipped.search(piece) or self._skipped.fullmatch(piece[: piece.index("\n")]):
                rows = piece.split("\n")[:-1]
                keep = np.array([not self._skipped.fullmatch(row) for row in rows])
                if (skipped := skipped + int((~keep).sum())) > MAX_SKIPPED_LINES:
                    raise self.place.error(f"More than {MAX_SKIPPED_LINES:,} lines are empty or comments.")
                for at in np.flatnonzero(~keep):
                    if "#" not in rows[at] and rows[at].count(separator) == len(self.names) - 1:
                        gaps.append(int(lines[at]))
                piece, lines = "".join(rows[at] + "\n" for at in np.flatnonzero(keep)), lines[keep]
            if separator == " ":
                piece = "".join(" ".join(row.split()) + "\n" for row in piece.split("\n")[:-1])
            elif '"' in piece:
                piece = re.sub(rf'{re.escape(separator)} +"', f'{separator}"', piece)
            yield piece, lines, tuple(gaps)

    def _parse(self, piece: str, positions: Collection[int], text: Collection[int], decimal: str) -> Any:
        data = piece.encode()
        types = {str(at): pa.string() if at in text else pa.float64() for at in positions} or {"0": pa.string()}
        return arrow_csv.read_csv(
            pa.py_buffer(data),
            # Two blocks are parsed side by side, and no line can be too long for them.
            arrow_csv.ReadOptions(
                column_names=list(map(str, range(len(self.names)))), block_size=len(data) // 2 + 100_000
            ),
            arrow_csv.ParseOptions(
                delimiter=self.layout.separator, newlines_in_values='"' in piece, ignore_empty_lines=False
            ),
            arrow_csv.ConvertOptions(
                column_types=types,
                include_columns=list(types),
                null_values=MISSING,
                strings_can_be_null=True,
                decimal_point=decimal,
            ),
        )

    def _row_lines(self, piece: str, lines: Ints) -> Ints:
        """The line on which each row starts. pyarrow does not tell, nor where a row is broken."""
        reader = csv.reader(piece.split("\n")[:-1], delimiter=self.layout.separator, strict=True)
        starts = [0]
        try:
            for row in reader:
                if len(row) != len(self.names):
                    raise self.place.error(
                        f"This row has {len(row):,} cells, but the header has {len(self.names):,}.",
                        "Check that the file is complete, and that any cell holding a separator is in quotes.",
                        int(lines[starts[-1]]),
                    )
                starts.append(reader.line_num)
        except csv.Error as error:
            cause = "A quotation mark in this row is not closed, or a cell is far too long."
            raise self.place.error(cause, "Correct the row.", int(lines[starts[-1]])) from error
        return lines[starts[:-1]]
