"""Keeps users' text from being read as markup."""

import re

# Escapes do not stop Streamlit's later passes (links, emoji, icons, arrows); a word joiner does.
_FOUND_AFTER_PARSING = re.compile(r"(:(?=\S)|@|(?<=www)(?=\.)|-(?=[->])|<(?=[-=])|[>~](?==))", re.IGNORECASE)
_PUNCTUATION = re.compile(r"([!-/:-@\[-`{-~])")


def plain(text: str) -> str:
    """For anything that renders Markdown: messages, captions, labels, help."""
    one_line = " ".join(text.split())
    return _PUNCTUATION.sub(r"\\\1", _FOUND_AFTER_PARSING.sub("\\1\u2060", one_line))
