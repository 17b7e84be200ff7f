"""The numbers and strings of a serialization, in its binary or its text form."""

import bz2
import codecs
import gzip
import io
import lzma
import struct
from typing import Any, BinaryIO

import numpy as np

from rparity._core.errors import DataError

CHARACTERS = 9  # the type of one string
UTF8_MARK, LATIN1_MARK, ASCII_MARK = 1 << 15, 1 << 14, 1 << 18

_CHUNK = 1 << 20
_MANY_STRINGS = 20_000  # from which a kernel repays its loading


def decompressed(file: io.BufferedReader) -> Any:
    """The file's content as a stream, under whichever compression R used."""
    magic = file.peek(6)
    if magic.startswith(b"\x1f\x8b"):
        return gzip.GzipFile(fileobj=file)
    if magic.startswith(b"BZh"):
        return bz2.BZ2File(file)
    if magic.startswith(b"\xfd7zXZ"):
        return lzma.LZMAFile(file)
    if magic.startswith(b"\x28\xb5\x2f\xfd"):
        import pyarrow

        return pyarrow.CompressedInputStream(file, "zstd")
    return file


class Source:
    """The binary form. Memory grows only as bytes arrive, whatever length the file claims."""

    def __init__(self, stream: BinaryIO, byte_order: str = ">") -> None:
        self.encoding = "utf-8"  # of strings that bear no mark
        self.undecoded: str | None = None  # the first string that was not in its encoding
        self.size = 0
        self._stream, self._order = stream, byte_order
        self._buffer, self._at = b"", 0
        self._unpack = struct.Struct(f"{byte_order}i").unpack_from

    def integer(self) -> int:
        """The next integer."""
        if self._at + 4 > len(self._buffer):
            return self._unpack(self.take(4))[0]
        self._at += 4
        return self._unpack(self._buffer, self._at - 4)[0]

    def array(self, code: str, count: int) -> np.ndarray:
        """The next numbers, of a NumPy type such as "f8"."""
        stored = np.dtype(self._order + code)
        return np.frombuffer(self.take(count * stored.itemsize), stored).astype(code)

    def take(self, count: int) -> bytes:
        """The next bytes."""
        if count < 0:
            raise DataError("it is damaged: a length is negative")
        pieces = [self._buffer[self._at : self._at + count]]
        self._at += count
        while self._at > len(self._buffer):
            self._at -= len(self._buffer)
            self._buffer = self._chunk()
            pieces.append(self._buffer[: self._at])
        return b"".join(pieces)

    def string(self, flags: int) -> str | None:
        """The next string, whose flags have been read."""
        if flags & 0xFF != CHARACTERS:
            raise DataError("it is damaged: a string is none")
        length = self.integer()
        return None if length == -1 else self._decoded(self.text(length), flags)

    def text(self, length: int) -> bytes:
        """The bytes of a string."""
        return self.take(length)

    def strings(self, count: int) -> Any:
        """The next strings, as a list or, if they are many, as an Arrow array."""
        if count < _MANY_STRINGS or self._order != ">":
            return [self.string(self.integer()) for _ in range(count)]
        import pyarrow

        runs = []
        while count:
            runs.append(self._run_of_strings(count))
            count -= len(runs[-1])
        return pyarrow.chunked_array(runs)

    def finish(self) -> None:
        """Read on to the end, where a compressed file has its checksum."""
        self._stream.read(_CHUNK)

    def _run_of_strings(self, most: int) -> Any:
        """Those that lie whole in the buffer, or else the one that crosses its end."""
        import pyarrow

        from rparity._core.rfile.strings import gather_strings

        window = np.frombuffer(self._buffer, np.uint8)[self._at :]
        used, content, ends, flags, present = gather_strings(window, most)
        if not used:
            return pyarrow.array([self.string(self.integer())], pyarrow.large_string())
        self._at += used
        parts = [np.packbits(present, bitorder="little"), ends, content]
        buffers = [pyarrow.py_buffer(part) for part in parts]
        run = pyarrow.Array.from_buffers(pyarrow.large_binary(), len(flags), buffers)
        if {self._encoding_of(mark) for mark in np.unique(flags[present]).tolist()} <= {"utf-8"}:
            try:
                return run.cast(pyarrow.large_string())
            except pyarrow.ArrowInvalid:
                pass  # one by one, then
        pairs = zip(run.to_pylist(), flags.tolist(), strict=True)
        texts = [None if text is None else self._decoded(text, mark) for text, mark in pairs]
        return pyarrow.array(texts, pyarrow.large_string())

    def _encoding_of(self, flags: int) -> str:
        if flags & (UTF8_MARK | ASCII_MARK):
            return "utf-8"
        # R reads Latin-1 as Windows' superset of it.
        return "cp1252" if flags & LATIN1_MARK else self.encoding

    def _decoded(self, text: bytes, flags: int) -> str:
        try:
            return text.decode(self._encoding_of(flags))
        except UnicodeDecodeError:
            shown = text.decode(self._encoding_of(flags), "backslashreplace")
            self.undecoded = self.undecoded or shown
            return shown

    def _chunk(self) -> bytes:
        chunk = self._stream.read(_CHUNK)
        if not chunk:
            raise DataError("it is cut off")
        self.size += len(chunk)
        return chunk


class TextSource(Source):
    """What `ascii = TRUE` writes: a line for each number or string."""

    def integer(self) -> int:
        """The next integer."""
        line = self._line()
        return -(2**31) if line == b"NA" else int(line)

    def array(self, code: str, count: int) -> np.ndarray:
        """The next numbers, of a NumPy type such as "f8"."""
        if code == "c16":
            return self.array("f8", 2 * count).view(code)
        read = {"i4": self.integer, "f8": self._double, "u1": lambda: int(self._line(), 16)}[code]
        return np.array([read() for _ in range(count)], code)

    def text(self, length: int) -> bytes:
        """The bytes of a string."""
        return codecs.decode(self._line().replace(b"\\?", b"\\077"), "unicode_escape").encode("l1")

    def strings(self, count: int) -> list[str | None]:
        """The next strings."""
        return [self.string(self.integer()) for _ in range(count)]

    def _double(self) -> float:
        line = self._line().decode()
        return float.fromhex(line) if "x" in line else float("nan" if line == "NA" else line)

    def _line(self) -> bytes:
        pieces = []
        while (end := self._buffer.find(b"\n", self._at)) < 0:
            pieces.append(self._buffer[self._at :])
            self._buffer, self._at = self._chunk(), 0
        pieces.append(self._buffer[self._at : end])
        self._at = end + 1
        return b"".join(pieces).strip()
