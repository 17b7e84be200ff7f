"""A file of R's, in format 2 or 3, to objects."""

import codecs
import functools
import lzma
import os
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from rparity._core.errors import ArgumentError, DataError, warn
from rparity._core.rfile.objects import NULL, RObject
from rparity._core.rfile.source import CHARACTERS, Source, TextSource, decompressed
from rparity._core.runtime.threads import thread_count

# A formula is nested as deep as it has terms.
DEEPEST_NESTING = 100_000
# What sequences such as 1:n may expand to, beyond one value for each byte of the content.
SPARE_SEQUENCE_VALUES = 20_000_000

HAS_CLASS, HAS_ATTRIBUTES, HAS_TAG = 1 << 8, 1 << 9, 1 << 10
_ARRAYS = {
    10: ("logical", "i4"),
    13: ("integer", "i4"),
    14: ("double", "f8"),
    15: ("complex", "c16"),
    24: ("raw", "u1"),
}
_CELLS = {2: "pairlist", 6: "language", 17: "pairlist"}
_UNBOUND = RObject("promise")
_CONSTANTS = {
    **dict.fromkeys([0, 254], NULL),
    **dict.fromkeys([241, 242, 250, 253], RObject("environment", {})),  # R's own, as the global
    251: RObject("symbol", ""),  # a missing argument
    252: _UNBOUND,
}
_BYTE_CODE, _SHARED_CELL, _SHARED_AGAIN = 21, 244, 243
_CODE_CELLS, _CODE_CELLS_WITH_ATTRIBUTES = (2, 6), (239, 240)
_QUIET_BIT = np.uint64(1 << 51)

# Reading an object that holds others. It yields for each of them, and is sent the result, so that
# the depth of a file is not that of Python's stack.
_Steps = Generator[Any, RObject, RObject]


class RFile(NamedTuple):
    """What a file holds. A workspace, from R's `save`, is a pairlist of its variables."""

    content: RObject
    is_workspace: bool


def read_file(path: str | os.PathLike[str], encoding: str | None = None) -> RFile:
    """Read an .rds or .RData file. `encoding` is that of strings that R left unmarked."""
    try:
        encoding = encoding and _codec(encoding)
    except (LookupError, TypeError):
        raise ArgumentError(f"encoding must be such as 'latin1', not {encoding!r}.") from None
    try:
        with Path(path).expanduser().open("rb") as file, ThreadPoolExecutor(1) as pool:
            stream = decompressed(file)
            form, is_workspace = _form(stream)
            source = (TextSource if form == b"A" else Source)(
                stream, "<" if form == b"B" else ">", pool if thread_count() > 1 else None
            )
            native = _native_encoding(source)
            source.encoding = encoding or native
            content = _Reader(source).read()
            source.finish()
    except (OSError, EOFError, ValueError, OverflowError, lzma.LZMAError) as error:
        is_clear = isinstance(error, DataError) or getattr(error, "errno", None)
        cause = error if is_clear else f"it is cut off or damaged ({error})"
        raise DataError(f"Cannot read {path}: {cause}.") from None
    if source.undecoded:
        warn(
            f"{path} has text that is not {source.encoding}, such as '{source.undecoded[:40]}'. "
            "Name its encoding, as in encoding='latin1'."
        )
    return RFile(content, is_workspace)


def _form(stream: BinaryIO) -> tuple[bytes, bool]:
    """The letter for big-endian, little-endian or text, and whether this is a workspace."""
    form = stream.read(2)
    if is_workspace := form == b"RD":
        if stream.read(3)[2:] == b"\r":
            stream.read(1)
        form = stream.read(2)
    if form not in (b"X\n", b"B\n", b"A\n", b"A\r"):
        raise DataError("it is not a file of R's saveRDS() or save()")
    if form == b"A\r":
        stream.read(1)
    return form[:1], is_workspace


def _native_encoding(source: Source) -> str:
    """Read the header, which from format 3 names the encoding of the R that wrote it."""
    version, _, _ = (source.integer() for _ in range(3))
    if version not in (2, 3):
        raise DataError(f"it has format {version}, and only R's formats 2 and 3 are known")
    try:
        return _codec(source.text(source.integer()).decode()) if version == 3 else "utf-8"
    except LookupError:
        return "utf-8"


def _codec(name: str) -> str:
    b" ".decode(name, "ignore")  # refuses what is no encoding of text
    codec = codecs.lookup(name).name
    # In the C locale R leaves the bytes of UTF-8 as they are.
    return "utf-8" if codec == "ascii" else codec


class _Reader:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._seen: list[RObject] = []  # what later objects can refer to
        self._sequence_values = 0

    def read(self) -> RObject:
        open_objects: list[_Steps] = []
        found: Any = self._next()
        while True:
            if not isinstance(found, RObject):
                if len(open_objects) == DEEPEST_NESTING:
                    raise DataError(f"it nests objects more than {DEEPEST_NESTING:,} deep")
                open_objects.append(found)
                found = None
            elif not open_objects:
                return found
            try:
                found = open_objects[-1].send(found)
            except StopIteration as finished:
                open_objects.pop()
                found = finished.value

    def _next(self, flags: int | None = None) -> RObject | _Steps:
        """The next object, or the steps that will read it."""
        source = self._source
        flags = source.integer() if flags is None else flags
        code = flags & 0xFF
        if code == 255:
            number = flags >> 8 or source.integer()
            if not 0 < number <= len(self._seen):
                raise DataError("it is damaged: a reference leads nowhere")
            return self._seen[number - 1]
        if code in _CONSTANTS:
            return _CONSTANTS[code]
        if code in _ARRAYS:
            kind, stored = _ARRAYS[code]
            item = RObject(kind, source.array(stored, self._length()))
        elif code == 16:
            item = RObject("character", source.strings(self._length()))
        elif code == 1:
            return self._remembered(RObject("symbol", source.string(source.integer()) or ""))
        elif code in _CELLS:
            return self._cells(flags)
        else:
            return self._other(code, flags)
        return self._with_attributes(item, flags) if flags & HAS_ATTRIBUTES else _quieted(item)

    def _other(self, code: int, flags: int) -> _Steps:
        source = self._source
        if code in (3, 5):
            return (yield from self._closure_or_promise(code, flags))
        if code == 4:
            return (yield from self._environment())
        if code == 238:
            return (yield from self._in_short())
        if code in (247, 248, 249):  # a package, a namespace or the like, by its name
            source.integer()
            source.strings(self._length())
            return self._remembered(RObject("environment", {}))
        if code in (19, 20):
            item = RObject("list" if code == 19 else "expression", [])
            for _ in range(self._length()):
                item.value.append((yield self._next()))
        elif code in (7, 8):
            item = RObject("builtin", source.text(source.integer()).decode())
        elif code == CHARACTERS:
            item = RObject("character", [source.string(flags)])
        elif code == _BYTE_CODE:
            source.integer()
            item = yield self._byte_code()
        elif code in (22, 23):
            item = self._remembered(RObject("externalptr" if code == 22 else "weakref"))
            for _ in range(2 if code == 22 else 0):
                yield self._next()
        elif code == 25:
            item = RObject("S4")
        else:
            raise DataError(f"it is damaged, or from a newer R: {code} is no type of object")
        return (yield from self._with_attributes(item, flags))

    def _length(self) -> int:
        length = self._source.integer()
        if length == -1:
            length = (self._source.integer() << 32) + self._source.integer() % 2**32
        if length < 0:
            raise DataError("it is damaged: a length is negative")
        return length

    def _remembered(self, item: RObject) -> RObject:
        self._seen.append(item)
        return item

    def _with_attributes(self, item: RObject, flags: int) -> _Steps:
        if flags & HAS_ATTRIBUTES:
            item.attributes = dict((yield self._next()).items())
        return _quieted(item)

    def _cells(self, flags: int) -> _Steps:
        """A linked list, flattened. A last link that is no cell counts as one more item."""
        item = RObject(_CELLS[flags & 0xFF], [])
        tags: list[str] = []
        while flags & 0xFF in _CELLS:
            if flags & HAS_ATTRIBUTES:
                attributes = dict((yield self._next()).items())
                item.attributes = item.attributes if tags else attributes
            tag = (yield self._next()) if flags & HAS_TAG else NULL
            tags.append(tag.value if tag.type == "symbol" else "")
            item.value.append((yield self._next()))
            flags = self._source.integer()
        if last := (yield self._next(flags)):
            tags.append("")
            item.value.append(last)
        if any(tags):
            item.attributes["names"] = RObject("character", tags)
        return item

    def _closure_or_promise(self, code: int, flags: int) -> _Steps:
        item = yield from self._with_attributes(RObject("closure"), flags)
        item.parent = (yield self._next()) if flags & HAS_TAG else None
        value = yield self._next()
        yield self._next()  # the code
        return item if code == 3 else value

    def _environment(self) -> _Steps:
        self._source.integer()  # whether it is locked
        item = self._remembered(RObject("environment", {}))
        item.parent = yield self._next()
        frame = yield self._next()
        buckets = yield self._next()
        for variables in (frame, *buckets):
            item.value.update(variables.items())
        return (yield from self._with_attributes(item, HAS_ATTRIBUTES))

    def _byte_code(self) -> _Steps:
        """Pass over compiled code, whose constants may hold what is referred to later."""
        yield self._next()
        for _ in range(self._length()):
            code = self._source.integer()
            yield self._byte_code() if code == _BYTE_CODE else self._constant(code)
        return RObject("bytecode")

    def _constant(self, code: int) -> _Steps:
        unread = 1
        while True:
            if code == _SHARED_CELL:
                _, code = self._source.integer(), self._source.integer()
            if code in _CODE_CELLS or code in _CODE_CELLS_WITH_ATTRIBUTES:
                for _ in range(1 if code in _CODE_CELLS else 2):
                    yield self._next()
                unread += 2
            elif code == _SHARED_AGAIN:
                self._source.integer()
            else:
                yield self._next()
            if not (unread := unread - 1):
                return NULL
            code = self._source.integer()

    def _in_short(self) -> _Steps:
        """ALTREP: a vector in a short form, which is written out when it is wanted."""
        form = (yield self._next())[0].item()
        state = yield self._next()
        if form in ("compact_intseq", "compact_realseq"):
            kind = "integer" if form == "compact_intseq" else "double"
            item = RObject(kind, functools.partial(self._sequence, state, kind))
        elif form == "deferred_string":
            item = RObject("character", RObject(state[0].type, lambda: state[0].value).strings)
        elif str(form).startswith("wrap_"):
            item = RObject(state[0].type, lambda: state[0].value)
        else:
            item = RObject(f"ALTREP {form}")
        item.attributes = dict((yield self._next()).items())
        return item

    def _sequence(self, state: RObject, kind: str) -> np.ndarray:
        count, first, step = state.integers().tolist()
        if not 0 <= count <= SPARE_SEQUENCE_VALUES + self._source.size - self._sequence_values:
            raise DataError(f"a sequence of {count:,} numbers is far longer than its file")
        self._sequence_values += count
        return np.arange(first, first + count * step, step).astype(
            np.int32 if kind == "integer" else float
        )


def _quieted(item: RObject) -> RObject:
    """R's NA is a signalling NaN, at which NumPy's arithmetic would warn."""
    if item.type in ("double", "complex") and "integer64" not in item.classes:
        missing = np.isnan(item.value.view(float))
        if missing.any():
            item.value.view(np.uint64)[missing] |= _QUIET_BIT
    return item
