"""Text from files, on its way to the terminal."""


def printable(text: str) -> str:
    """`text` with its control characters escaped, so that a file cannot steer the terminal."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)
