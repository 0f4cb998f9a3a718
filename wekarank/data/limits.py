"""The sizes past which a file is refused. All lie far above real use."""

MAX_LINE_LENGTH = 32_000_000
MAX_ATTRIBUTES = 1_000_000
#: For gzip files and pipes, whose size is not known beforehand. Plain files have no limit.
MAX_UNPACKED_BYTES = 2_000_000_000
