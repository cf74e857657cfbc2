"""Okabe and Ito's colour-blind safe colours. Each reads on light and on dark."""

DOMAIN = "#E69F00"
LABEL = "#2B83C4"
CONFOUNDER = "#CC79A7"

SELECTED = "#009E73"
WARNING = "#D55E00"
BASELINE = "#8A8F98"

SERIES = ("#2B83C4", "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#56B4E9", "#B8A800", "#8A8F98")

# Figure 5's curves, by label dimensions damaged. None is a role's colour.
DAMAGE = (SELECTED, "#56B4E9", "#B8A800", WARNING, "#9467BD", "#A0714F")

# Twelve methods need more than those eight. Related methods have related colours.
METHODS = {
    "erm": BASELINE,
    "sda": SELECTED,
    "sda-paper": "#7FCDBB",
    "recipe": LABEL,
    "all": "#B8A800",
    "mixup": "#A0714F",
    "dann": "#56B4E9",
    "cdann": "#7A7FE0",
    "irm": "#E69F00",
    "rex": "#CC79A7",
    "irm-published": WARNING,
    "rex-published": "#8E44E8",
}
FIGURE_5 = {"label_features_only": LABEL} | {str(damaged): colour for damaged, colour in enumerate(DAMAGE)}


def series(index: int) -> str:
    return SERIES[index % len(SERIES)]


def faded(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour.removeprefix("#"))
    return f"rgba({red},{green},{blue},{opacity})"
