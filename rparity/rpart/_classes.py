"""R's functions that show a fitted tree, as text and as pictures."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from rparity._core.arguments import choice, flag, number, strict, whole_number
from rparity._core.errors import warn
from rparity._core.results import Printout, Text
from rparity._core.runtime.files import replace_file, replacing
from rparity.rpart import _plots
from rparity.rpart._fitted import checked_tree
from rparity.rpart._labels import label_length, node_labels, side_labels
from rparity.rpart._summary import NodeReports, importance_lines
from rparity.rpart._text import cptable_text, size_line, table_lines, tree_text
from rparity.rpart._working import WorkingTree

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_DIGITS = 22


class Rpart(WorkingTree):
    """The result of `rpart`. It prints as in R."""

    def path(
        self, nodes: int | Sequence[int], pretty: int | None = 0, print_it: bool = True
    ) -> dict[int, list[str]]:
        """The conditions from the root to some nodes.

        Args:
            nodes: Their numbers.
            pretty: As in `labels`.
            print_it: Whether to print the conditions too.

        Returns:
            For each node's number, its conditions.

        Examples:
            >>> from rparity import datasets, fit
            >>> tree = fit("Species ~ .", datasets.iris())
            >>> tree.path(6, print_it=False)
            {6: ['root', 'Petal.Length>=2.45', 'Petal.Width< 1.75']}
        """
        labels = self.labels(pretty=pretty)
        paths = {
            node: [labels[node >> up] for up in reversed(range(node.bit_length()))]
            for node in self._known_nodes("nodes", nodes)
        }
        if flag("print_it", print_it):
            for node, steps in paths.items():
                print(f"\n node number: {node} ", *steps, sep="\n   ")
        return paths

    def labels(
        self, digits: int = 4, minlength: int = 1, pretty: Any = ..., collapse: bool = True
    ) -> Any:
        """The condition that leads to each node.

        Args:
            digits: Those of the cuts.
            minlength: Levels are letters if it is 1, in full if it is 0, and else abbreviated.
            pretty: R's older name for it, in which None means 1, True 4, and any number 0.
            collapse: If False, the two conditions that leave each node instead.

        Returns:
            A Series by node number, or a DataFrame with `left` and `right`.

        Examples:
            >>> from rparity import datasets, fit
            >>> tree = fit("Species ~ .", datasets.iris())
            >>> tree.labels(digits=2)[2]
            'Petal.Length< 2.5'
        """
        tree, digits, minlength = self._tree, _digits(digits), label_length(minlength, pretty)
        if flag("collapse", collapse):
            return pd.Series(node_labels(tree, digits, minlength), tree.numbers)
        return pd.DataFrame(side_labels(tree, digits, minlength), tree.numbers, ["left", "right"])

    def print(
        self,
        minlength: int = 0,
        spaces: int = 2,
        cp: float | None = None,
        digits: int = 7,
        nsmall: int | None = None,
    ) -> None:
        """Print the tree as `print(model)` does, but with the options of R's `print`.

        Args:
            minlength: As in `labels`.
            spaces: The indent of each depth.
            cp: Prune at this complexity first.
            digits: The significant digits.
            nsmall: The fewest decimals of a probability; by default `digits`.

        Examples:
            >>> from rparity import datasets, fit
            >>> tree = fit("mpg ~ wt", datasets.mtcars(), xval=[1, 2] * 16)
            >>> tree.print(digits=2, cp=0.2)
            n= 32
            <BLANKLINE>
            node), split, n, deviance, yval
                  * denotes terminal node
            <BLANKLINE>
            1) root 32 1100 20
              2) wt>=2.4 25  320 18 *
              3) wt< 2.4 7   90 29 *
        """
        digits = _digits(digits)
        text = tree_text(
            (self if cp is None else self.prune(cp))._parameters,
            minlength=whole_number("minlength", minlength, 0),
            spaces=whole_number("spaces", spaces, 0, 80),
            digits=digits,
            nsmall=min(20, digits) if nsmall is None else whole_number("nsmall", nsmall, 0, 20),
        )
        print(text)

    def printcp(self, digits: int = 5) -> None:
        """Print the table of complexities.

        Args:
            digits: The significant digits.

        Examples:
            >>> from rparity import datasets, fit
            >>> tree = fit("mpg ~ wt", datasets.mtcars(), xval=[1, 2] * 16)
            >>> tree.printcp(digits=2)
            <BLANKLINE>
            Regression tree:
            ...
        """
        print(cptable_text(self._parameters, self._call.echo(), _digits(digits)))

    def summary(
        self, cp: float = 0, digits: int = 7, file: str | os.PathLike[str] | None = None
    ) -> Printout:
        """A report on every node and its splits.

        Args:
            cp: Leave out the splits whose complexity is at most this.
            digits: The significant digits.
            file: Also write the report to this file.

        Returns:
            The report, which prints as in R.

        Examples:
            >>> from rparity import datasets, fit
            >>> tree = fit("mpg ~ wt", datasets.mtcars(), xval=[1, 2] * 16)
            >>> str(tree.summary(digits=3)).splitlines()[-3:-1]
            ['', 'Node number 5: 14 observations']
        """
        fit, cp, digits = self._parameters, number("cp", cp), _digits(digits)
        lines = ["Call:", self._call.echo(), f"  {size_line(fit)}", ""]
        lines += [*table_lines(fit.table, digits), *importance_lines(self._importance())]
        text = "\n".join([*lines, *NodeReports(fit.tree, cp, digits).lines(), ""])
        if file is not None:
            replace_file(Path(file), f"{text}\n".encode())
        return Text(text)

    def plot(self, *, ax: "Axes | None" = None, **options: Any) -> "Axes":
        """Draw the tree as `rpart_plot` does. R's own `plot` draws no labels before `text`.

        Args:
            ax: The axes; by default those of a new figure.
            options: Those of `rpart_plot`, which include those of R's `plot.rpart`.

        Returns:
            The axes.

        Examples:
            >>> from rparity import datasets, fit
            >>> tree = fit("Species ~ .", datasets.iris())
            >>> tree.plot(nn=True, main="Iris").figure.savefig("tree.png")
        """
        return _plots.rpart_plot(self, ax=ax, **options)

    def text(
        self,
        *,
        splits: bool = True,
        all: bool = False,
        pretty: Any = ...,
        digits: int = 4,
        use_n: bool = False,
        fancy: bool = False,
        minlength: int = 1,
        ax: "Axes | None" = None,
        **options: Any,
    ) -> "Axes":
        """Give the picture of the last `plot()` the plain labels of R's `text.rpart`.

        Args:
            splits: Whether to write the conditions.
            all: Label every node, and not only the leaves.
            pretty: As in `labels`.
            digits: The significant digits.
            use_n: Add the number of rows, by class or with the events.
            fancy: Put each node in a box, and a condition on each branch.
            minlength: As in `labels`.
            ax: Other axes to draw on.
            options: Those of `rpart_plot`, such as `cex` and `col`.

        Returns:
            The axes.

        Examples:
            >>> from rparity import datasets, fit
            >>> tree = fit("Species ~ .", datasets.iris())
            >>> tree.plot(uniform=False) is tree.text(use_n=True)
            True
        """
        conditions = self.labels(digits, minlength, pretty).tolist()
        type = 4 if flag("fancy", fancy) else int(flag("all", all))
        shown = conditions if flag("splits", splits) else [""] * len(conditions)
        ax = _plots.last_picture() if ax is None else ax
        return _plots.draw_plain(self, shown, type, digits, flag("use_n", use_n), ax, options)

    def post(
        self,
        title: str | None = None,
        filename: str | os.PathLike[str] = "",
        *,
        digits: int = 5,
        pretty: Any = True,
        use_n: bool = True,
        horizontal: bool = True,
        ax: "Axes | None" = None,
        **options: Any,
    ) -> "Axes":
        """Draw the tree for a presentation, with a condition on each branch.

        Args:
            title: By default it names the response. R calls it `title.`.
            filename: Also write the picture to this file, as PostScript.
            digits: The significant digits.
            pretty: As in `labels`.
            use_n: As in `text`.
            horizontal: Whether that file's page is in landscape.
            ax: The axes; by default those of a new figure.
            options: Those of `rpart_plot`.

        Returns:
            The axes.

        Examples:
            >>> from rparity import datasets, fit
            >>> tree = fit("Species ~ .", datasets.iris())
            >>> ax = tree.post(filename="tree.ps")
        """
        main = f"Endpoint = {self._response_name}" if title is None else title
        options = {"uniform": True, "branch": 0.2, "main": main} | options
        orientation = "landscape" if flag("horizontal", horizontal) else "portrait"
        conditions = self.labels(digits, pretty=pretty).tolist()
        ax = _plots.draw_plain(self, conditions, 4, digits, flag("use_n", use_n), ax, options)
        if filename:
            with replacing(Path(filename)) as file:
                ax.figure.savefig(file, format="ps", orientation=orientation)  # type: ignore[union-attr]
        return ax

    def plotcp(
        self,
        *,
        minline: bool = True,
        lty: int | str = 3,
        col: int | str = 1,
        upper: str = "size",
        main: str | None = None,
        ax: "Axes | None" = None,
    ) -> "Axes":
        """Plot the cross-validated error against the complexity.

        Args:
            minline: Whether a line marks one standard error above the least error.
            lty: That line's type, as in R.
            col: Its colour.
            upper: The top axis shows the "size" of the trees, their "splits", or "none".
            main: The title.
            ax: The axes; by default those of a new figure.

        Returns:
            The axes.

        Examples:
            >>> from rparity import datasets, fit
            >>> tree = fit("Species ~ .", datasets.iris())
            >>> tree.plotcp().figure.savefig("errors.png")
        """
        upper = choice("upper", upper, ("size", "splits", "none"))
        line = (lty, col) if flag("minline", minline) else None
        return _plots.draw_cptable(self._parameters.table, line, upper, main, ax)

    def rsq(self, *, ax: "Sequence[Axes] | None" = None) -> "Sequence[Axes]":
        """Print the complexities, and plot R² and the error by the number of splits.

        Args:
            ax: Two axes; by default those of a new figure.

        Returns:
            The axes of R², and those of the error.

        Examples:
            >>> from rparity import datasets, fit
            >>> tree = fit("mpg ~ wt", datasets.mtcars(), xval=[1, 2] * 16)
            >>> explained, error = tree.rsq()
            <BLANKLINE>
            Regression tree:
            ...
        """
        axes = _plots.draw_fit(self._parameters.table, ax)
        self.printcp()
        if self.method != "anova":
            warn("rsq() may not be applicable for this method")
        return axes

    def meanvar(
        self,
        *,
        xlab: str = "ave(y)",
        ylab: str = "ave(deviance)",
        log: str = "",
        ax: "Axes | None" = None,
    ) -> "Axes":
        """Plot each leaf's number at its mean and its variance, for the method "anova".

        Args:
            xlab: The label of the horizontal axis.
            ylab: That of the vertical one.
            log: The axes that are logarithmic: "x", "y" or "xy".
            ax: The axes; by default those of a new figure.

        Returns:
            The axes.

        Examples:
            >>> from rparity import datasets, fit
            >>> tree = fit("mpg ~ wt", datasets.mtcars(), xval=[1, 2] * 16)
            >>> tree.meanvar(log="xy").figure.savefig("leaves.png")
        """
        log = choice("log", log, ("", "x", "y", "xy", "yx"), abbreviated=False)
        return _plots.draw_leaf_variances(self._tree, xlab, ylab, log, ax)

    def _text(self) -> str:
        return tree_text(self._parameters, minlength=0, spaces=2, digits=7, nsmall=7)


def _digits(digits: Any) -> int:
    return whole_number("digits", digits, 1, _MOST_DIGITS)


@strict
def rsq_rpart(x: Rpart, *, ax: "Sequence[Axes] | None" = None) -> "Sequence[Axes]":
    """The tree's own `rsq()`, under R's full name.

    Args:
        x: The result of `rpart`.
        ax: Two axes; by default those of a new figure.

    Returns:
        The axes of R², and those of the error.

    Examples:
        >>> from rparity import datasets, fit
        >>> explained, error = rsq_rpart(fit("mpg ~ wt", datasets.mtcars()))
        <BLANKLINE>
        Regression tree:
        ...
    """
    return checked_tree("rsq_rpart", x).rsq(ax=ax)
