"""The size that an upload box says it takes."""

import streamlit as st


def megabytes(wanted: int) -> int:
    """A shared server may take less."""
    return min(wanted, int(st.get_option("server.maxUploadSize")))
