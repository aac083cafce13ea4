"""A checksum at the start of each line of a log, so that a changed digit shows as damage."""

from collections.abc import Iterable, Iterator
from zlib import crc32

COLUMN = "crc"
_START = f'{{"{COLUMN}":"'.encode()
_DIGITS = slice(len(_START), len(_START) + 8)
_REST = slice(_DIGITS.stop + len('",'), None)


def with_checksums(lines: Iterable[bytes]) -> Iterator[bytes]:
    """Each line, a JSON object, with the CRC-32 of its fields as a first field."""
    for line in lines:
        fields = line[1:].rstrip()
        yield b'%s%08x",%s\n' % (_START, crc32(fields), fields)


def failed_checksums(lines: Iterable[bytes]) -> list[str]:
    """Those that do not match their line. Format 1 has none, and a line being written is spared."""
    return [
        line[_DIGITS].decode()
        for line in lines
        if line.startswith(_START)
        and line.endswith(b"\n")
        and line[_DIGITS] != b"%08x" % crc32(line[_REST].rstrip())
        and line[_DIGITS].isalnum()
    ]
