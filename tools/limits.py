"""The sizes past which reading is refused. All are set above real use."""

# After decompression.
MAX_BYTES = 30_000_000
MAX_UNZIPPED_BYTES = 100_000_000
MAX_TEXT_CHARS = 12_000_000
MAX_PDF_PAGES = 1_000
MAX_URL_CHARS = 4_000
MAX_QUERY_CHARS = 400
# Of one workbook, counting blank cells inside its tables.
MAX_CELLS = 3_000_000
# To parse a PDF or an Office file. A web page gets the fetch's own, much shorter, time.
FILE_SECONDS = 90
# To recognise all the scanned pages of one document.
OCR_SECONDS = 120
BROWSER_SECONDS = 25
