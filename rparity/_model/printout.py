"""Results that print as they do on R's console."""

import html


class Printout:
    """`str`, `repr` and a notebook all show `_text()`."""

    def _text(self) -> str:
        """What R prints, less the last line break."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return self._text()

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(self._text())}</pre>"


class Text(Printout):
    """A result that is nothing but its text."""

    def __init__(self, text: str) -> None:
        self._content = text

    def _text(self) -> str:
        return self._content
