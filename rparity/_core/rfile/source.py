"""The numbers and strings of a serialization, in its binary or its text form."""

import codecs
import io
import lzma
import struct
from concurrent.futures import Executor, Future
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
import pyarrow

from rparity._core.errors import DataError

CHARACTERS = 9  # the type of one string
UTF8_MARK, LATIN1_MARK, ASCII_MARK = 1 << 15, 1 << 14, 1 << 18

_CHUNK = 1 << 20
_MANY_STRINGS = 5_000  # from which a scan of the whole buffer is the faster way
_ARROWS_CODECS = {b"\x1f\x8b": "gzip", b"BZh": "bz2", b"\x28\xb5\x2f\xfd": "zstd"}


def decompressed(file: io.BufferedReader) -> Any:
    """The file's content as a stream, under whichever compression R used."""
    magic = file.peek(6)
    if magic.startswith(b"\xfd7zXZ"):
        return lzma.LZMAFile(file)
    for start, codec in _ARROWS_CODECS.items():
        if magic.startswith(start):
            return pyarrow.CompressedInputStream(file, codec)
    return file


class Source:
    """The binary form. Memory grows only as bytes arrive, whatever length the file claims."""

    def __init__(self, stream: BinaryIO, byte_order: str, pool: Executor | None) -> None:
        self.encoding = "utf-8"  # of strings that bear no mark
        self.undecoded: str | None = None  # the first string that was not in its encoding
        self.size = 0
        self._stream, self._order = stream, byte_order
        self._pool = pool  # decompresses the next chunk while this one is read
        self._ahead: Future[bytes] | None = None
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
        runs = []
        while count:
            runs.append(run := self._run_of_strings(count))
            # One by one across the buffer's end, and past whatever else has stopped the scan.
            single = min(count - len(run), 1 if len(run) > _MANY_STRINGS else _MANY_STRINGS - 1)
            runs.append(pyarrow.array(self.strings(single), pyarrow.large_string()))
            count -= len(run) + single
        return pyarrow.chunked_array(runs)

    def finish(self) -> None:
        """Read on to the end, where a compressed file has its checksum."""
        self._read()

    def _run_of_strings(self, most: int) -> Any:
        """Those that lie whole in the buffer, from R's layout (flags, length, bytes) to Arrow's."""
        window = np.frombuffer(self._buffer, np.uint8)[self._at :]
        starts, flags, lengths = (part[:most] for part in _leading_strings(window))
        present, ends = lengths >= 0, np.cumsum(np.append(0, lengths.clip(0)), dtype=np.int64)
        is_content = np.ones(8 * len(starts) + ends[-1], dtype=bool)
        for offset in range(8):
            is_content[starts + offset] = False
        self._at += len(is_content)
        parts = [
            np.packbits(present, bitorder="little"),
            ends,
            window[: len(is_content)][is_content],
        ]
        buffers = [pyarrow.py_buffer(part) for part in parts]
        run = pyarrow.Array.from_buffers(pyarrow.large_binary(), len(flags), buffers)
        if {self._encoding_of(mark) for mark in pd.unique(flags[present]).tolist()} <= {"utf-8"}:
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
        if not (chunk := self._read()):
            raise DataError("it is cut off")
        self.size += len(chunk)
        if len(chunk) == _CHUNK and self._pool:
            self._ahead = self._pool.submit(self._stream.read, _CHUNK)
        return chunk

    def _read(self) -> bytes:
        ahead, self._ahead = self._ahead, None
        return ahead.result() if ahead else self._stream.read(_CHUNK)


def _leading_strings(window: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The starts, flags and lengths of strings that follow each other from the window's start."""
    heads = window[:-7]
    starts = np.flatnonzero((heads == 0) & (window[3:][: len(heads)] == CHARACTERS))
    words = np.ndarray(max(len(window) - 3, 0), ">i4", window, strides=1)
    lengths = words[starts + 4].astype(np.int64)
    ends = starts + 8 + lengths.clip(0)
    # Other bytes can look like a string's head, but hardly where another such string ends.
    is_end = np.zeros(len(window) + 2, dtype=bool)
    is_end[np.append(0, ends.clip(max=len(window) + 1))] = True
    likely = is_end[starts] & (lengths >= -1) & (ends <= len(window))
    starts, lengths, ends = starts[likely], lengths[likely], ends[likely]
    count = np.append(starts == np.append(0, ends)[:-1], False).argmin()
    return starts[:count], words[starts[:count]].astype(np.int32), lengths[:count]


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
