"""The sizes past which a file is refused, which all lie far above real use, and two of speed."""

MAX_LINE_LENGTH = 32_000_000
MAX_ATTRIBUTES = 1_000_000
TOO_MANY_ATTRIBUTES = f"there are more attributes than the limit of {MAX_ATTRIBUTES:,}."
#: For gzip files and pipes, whose size is not known beforehand. Plain files have no limit.
MAX_UNPACKED_BYTES = 2_000_000_000
#: A workbook's rows × columns, up to its farthest cell.
MAX_SHEET_CELLS = 100_000_000
#: The same where the rows, each up to its last cell, take under a tenth of that.
MAX_HOLLOW_SHEET_CELLS = 10_000_000

#: Below this size, reading line by line takes less time than importing pandas.
LARGE_FILE_BYTES = 4_000_000
#: pandas spends as much on each column as reading by rows does on some hundred cells.
WIDEST_FOR_PANDAS = 2000
