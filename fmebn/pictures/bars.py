"""Belief bars for the terminal."""

from collections.abc import Mapping

WIDTH = 30


def printable(text: str) -> str:
    r"""Escape control characters, so that a name cannot drive the terminal or break an XML document.

    >>> print(printable("a\x1bb"))
    a\x1bb
    """
    return "".join(each if each.isprintable() else each.encode("unicode_escape").decode() for each in text)


def text_bars(title: str, beliefs: Mapping[str, float]) -> str:
    """Draw one line for each state.

    >>> print(text_bars("Rain", {"yes": 0.25, "no": 0.75}))
    Rain
      yes  0.2500  ███████▌
      no   0.7500  ██████████████████████▌
    """
    width = max((len(printable(state)) for state in beliefs), default=0)
    lines = [printable(title)]
    for state, probability in beliefs.items():
        whole, eighths = divmod(round(probability * WIDTH * 8), 8)
        bar = "█" * whole + " ▏▎▍▌▋▊▉"[eighths]
        lines.append(f"  {printable(state):{width}}  {probability:.4f}  {bar}".rstrip())
    return "\n".join(lines)
