"""What a page shows in place of a traceback."""

import streamlit as st

from ...core import hosting
from ...core.errors import DISK_FULL, LabError, is_disk_full
from ..parts.text import plain


def show(error: Exception) -> bool:
    if isinstance(error, LabError):
        st.error(plain(str(error)))
    elif is_disk_full(error):
        st.error(plain(DISK_FULL))
    else:
        more = (
            "If it happens again, tell your teacher."
            if hosting.limits()
            else "The terminal that started SDA Lab has the details."
        )
        st.error(f"Something went wrong on this page. Your saved work is safe: reload to try again. {more}")
    return True
