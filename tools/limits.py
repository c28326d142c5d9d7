"""The sizes past which reading is refused. All are set above real use."""

# After decompression.
MAX_BYTES = 30_000_000
MAX_UNZIPPED_BYTES = 100_000_000
MAX_TEXT_CHARS = 6_000_000
MAX_PDF_PAGES = 1_000
MAX_URL_CHARS = 4_000
MAX_QUERY_CHARS = 400
