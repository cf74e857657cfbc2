"""Keeps a page's settings in its address, so that a refresh or a shared link brings them back."""

import time
from collections.abc import Callable, Mapping
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.scriptrunner import get_script_run_ctx

from ...core import hosting
from ...core.errors import LabError
from . import ui

# A browser may send its old address for this long after `publish` has given it a new one.
LAG_SECONDS = 2.0


@dataclass(frozen=True)
class Field:
    """One setting: the session key that holds it, its form in an address, and perhaps its control."""

    key: str
    default: Any
    read: Callable[[str], Any] = str
    write: Callable[[Any], str] = str
    control: Callable[..., Any] | None = None

    def show(self, place: DeltaGenerator | None = None, **options: Any) -> Any:
        assert self.control
        with place or nullcontext():
            return self.control(key=self.key, persist_state="session", **options)


def choice(
    key: str, label: str, titles: Mapping[str, str], control: Any = st.selectbox, **options: Any
) -> Field:
    """A setting that is one of the titles' keys, and at first the first."""
    drawn = partial(control, label, list(titles), format_func=titles.__getitem__, **options)
    return Field(key, next(iter(titles)), one_of(*titles), control=drawn)


def amount(
    key: str,
    label: str,
    default: Any,
    limits: tuple[Any, Any],
    control: Any = st.number_input,
    **options: Any,
) -> Field:
    return Field(key, default, number(*limits), control=partial(control, label, *limits, default, **options))


def switch(key: str, label: str, default: bool, control: Any = st.checkbox, **options: Any) -> Field:
    drawn = partial(control, label, **options)
    return Field(key, default, lambda text: one_of("0", "1")(text) == "1", "{:d}".format, drawn)


def number(least: float, most: float) -> Callable[[str], Any]:
    """Reads whole numbers only, if the limits are whole numbers."""
    is_whole = isinstance(least, int) and isinstance(most, int)

    def read(text: str) -> float:
        with suppress(ValueError):
            if least <= (value := int(text) if is_whole else float(text)) <= most:
                return value
        raise LabError(
            f"“{text}” is not a {'whole ' if is_whole else ''}number from {least:.12g} to {most:.12g}."
        )

    return read


def one_of(*choices: str) -> Callable[[str], str]:
    def read(text: str) -> str:
        if text not in choices:
            raise LabError(f"“{text}” is not one of {', '.join(choices)}.")
        return text

    return read


def adopt(page: str, fields: Mapping[str, Field]) -> None:
    """Takes the settings from the address, unless `publish` wrote it. Call this before the widgets."""
    address = {name: value for name, value in st.query_params.items() if name in fields}
    has_arrived, st.session_state["linked_page"] = st.session_state.get("linked_page") != page, page
    went_back = not has_arrived and getattr(get_script_run_ctx(), "is_history_navigation", False)
    # A browser sends an old address if a click came before the new one had reached it.
    if not (has_arrived or went_back) and any(address == old for _, old in _just_replaced(page)):
        address = st.session_state[f"{page}_address"]
    # An empty address leaves the settings as they were brought along, unless Back has returned to it.
    is_new = (bool(address) or went_back) and address != st.session_state.get(f"{page}_address")
    warnings = ui.slot()
    for name, field in fields.items():
        if has_arrived and field.key in st.session_state:
            # Without this assignment, an untouched widget that the last page also had would be reset.
            st.session_state[field.key] = st.session_state[field.key]
        if is_new or field.key not in st.session_state:
            st.session_state[field.key] = field.default
        if is_new and name in address:
            with warnings:
                st.session_state[field.key] = _value(name, field, address[name])
    st.session_state[f"{page}_address"] = address


def read(fields: Mapping[str, Field]) -> dict[str, Any]:
    """The settings in the address, for a component that keeps them there by itself."""
    with ui.slot():
        return {
            name: _value(name, field, st.query_params[name]) if name in st.query_params else field.default
            for name, field in fields.items()
        }


def _value(name: str, field: Field, text: str) -> Any:
    with ui.problems(st.warning, f"Part of this link ({name}) was left out."):
        return field.read(text)
    return field.default


def publish(page: str, fields: Mapping[str, Field]) -> None:
    """Writes the settings that differ from their defaults into the address. Call this after the widgets."""
    values = {name: st.session_state.get(field.key, field.default) for name, field in fields.items()}
    _published(hosting.visitor()).update({fields[name].key: value for name, value in values.items()})
    address = {
        name: fields[name].write(value) for name, value in values.items() if value != fields[name].default
    }
    if address != (old := st.session_state.get(f"{page}_address")):
        st.session_state[f"{page}_replaced"] = [*_just_replaced(page), (time.monotonic(), old)]
    st.session_state[f"{page}_address"] = address
    if address != st.query_params.to_dict():
        st.query_params.from_dict(address)


def latest(key: str, default: Any = None) -> Any:
    """A setting as its page last showed it to this visitor, in whichever tab."""
    return _published(hosting.visitor()).get(key, default)


@lru_cache(maxsize=1000)
def _published(visitor: str) -> dict[str, Any]:
    return {}


def _just_replaced(page: str) -> list[tuple[float, dict[str, str]]]:
    replaced = st.session_state.get(f"{page}_replaced", [])
    return [(when, address) for when, address in replaced if time.monotonic() - when < LAG_SECONDS]
