"""Keeps users' text from being read as markup."""

import re

from .controls import in_place_of_flags

# Streamlit finds links, emoji, icons and arrows even in escaped text, so a word joiner breaks them up.
_FOUND_AFTER_PARSING = re.compile(r"(:(?=\S)|@|(?<=www)(?=\.)|-(?=[->])|<(?=[-=])|[>~](?==))", re.IGNORECASE)
_PUNCTUATION = re.compile(r"([!-/:-@\[-`{-~])")


def plain(text: str) -> str:
    """The text, escaped for anything that renders Markdown, such as messages, captions, labels and help."""
    one_line = in_place_of_flags(" ".join(text.split()))
    return _PUNCTUATION.sub(r"\\\1", _FOUND_AFTER_PARSING.sub("\\1\u2060", one_line))
