"""The size that an upload box says it takes."""

import streamlit as st


def megabytes(wanted: int) -> int:
    """The wanted size, or the server's limit on uploads if that is lower, as it may be on a shared one."""
    return min(wanted, int(st.get_option("server.maxUploadSize")))
