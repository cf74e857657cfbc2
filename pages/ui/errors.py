"""What a page shows in place of a traceback."""

import streamlit as st

from ...core.errors import DISK_FULL, LabError, is_disk_full
from .text import plain


def show(error: Exception) -> bool:
    if isinstance(error, LabError):
        st.error(plain(str(error)))
    elif is_disk_full(error):
        st.error(plain(DISK_FULL))
    else:
        st.error(
            "Something went wrong on this page. Your saved work is safe: reload to try again. "
            "The terminal that started SDA Lab has the details."
        )
    return True
