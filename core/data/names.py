"""The names that open a benchmark, wherever a data set is asked for."""

ROTATED, COLORED, PACS = "rotated-mnist", "colored-mnist", "pacs"
DIGITS, BLOOD = "digit-collections", "blood-cells"


def family(name: str) -> str:
    """A name without its settings."""
    return COLORED if name.startswith(f"{COLORED}:") else name


def is_built_in(name: str) -> bool:
    """Whether the name opens the same pictures on every computer."""
    return family(name) in (ROTATED, COLORED, DIGITS, PACS, BLOOD)


def is_reserved(title: str) -> bool:
    """Whether a data set of this title would be taken for a benchmark, by a command or by a reader."""
    return title in (PACS, BLOOD) or family(title.lower().replace(" ", "-")) in (ROTATED, COLORED, DIGITS)
