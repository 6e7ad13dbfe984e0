"""Calibration plots: how often a model is right, against how sure it is."""

import io
from collections.abc import Mapping, Sequence

from fmebn.errors import Location, ModelError
from fmebn.files import PathLike, extension, write_atomically

METADATA: dict[str, dict[str, None]] = {".png": {}, ".svg": {"Date": None}, ".pdf": {"CreationDate": None}}
"""For each format, what to leave out so that equal plots are equal files."""


def write_calibration(models: Mapping[str, Sequence[tuple[int, float, float]]], path: PathLike) -> None:
    """Draw each model's bins of (rows, confidence, accuracy), with the area of a dot in step with its rows."""
    kind = extension(path)
    if kind not in METADATA:
        raise ModelError(f"the name of a plot ends in {', '.join(METADATA)}", Location(str(path)))
    try:
        from matplotlib import rc_context
        from matplotlib.figure import Figure
    except ImportError:
        raise ModelError("a plot needs matplotlib: pip install 'fmebn[learn]'", Location(str(path))) from None

    figure = Figure(figsize=(5, 5), dpi=120, layout="constrained")
    axes = figure.add_subplot(title="Calibration on held-out rows", xlim=(0, 1.05), ylim=(-0.05, 1.05))
    axes.set(xlabel="Probability of the predicted class", ylabel="Share of predictions that were right")
    axes.plot([0, 1], [0, 1], ":", color="grey", label="perfect")
    for label, bins in models.items():
        rows, confidence, accuracy = zip(*bins, strict=True)
        axes.plot(confidence, accuracy, label=label)
        axes.scatter(confidence, accuracy, [10 + 300 * count / sum(rows) for count in rows], alpha=0.6)
    axes.legend(loc="upper left")
    stream = io.BytesIO()
    with rc_context({"svg.hashsalt": "fmebn"}):
        figure.savefig(stream, format=kind[1:], metadata=METADATA[kind])
    write_atomically(path, stream.getvalue())
