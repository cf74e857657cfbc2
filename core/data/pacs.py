"""PACS (Li, Yang, Song and Hospedales, 2017), downloaded once into the library."""

from pathlib import Path

from .. import hosting
from ..errors import LabError
from ..hub import download_tables
from .imports import library
from .imports.source import Progress
from .names import PACS

NAME, TITLE = PACS, "PACS"
REPOSITORY = "flwrlabs/pacs"


def entry(progress: Progress) -> library.Entry:
    hosting.refuse_visitors("download PACS")

    def download(folder: Path) -> None:
        try:
            download_tables(REPOSITORY, folder, lambda share: progress("Downloading PACS", share))
        except LabError as error:
            raise LabError(
                f"{error} To supply a copy, fetch the Parquet file of the Hugging Face data set "
                f"{REPOSITORY} on another computer, or any zip or folder of PACS laid out as "
                "site/class/picture. Then add it on the Data page, or give its path in place of “pacs”."
            ) from error

    return library.downloaded(NAME, TITLE, library.OWN_FILES, download)
