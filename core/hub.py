"""Downloads from the Hugging Face hub. The only other request that SDA Lab makes is for AlexNet."""

import io
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tqdm import tqdm

from .errors import LabError

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")


@contextmanager
def _downloading(repository: str) -> Iterator[None]:
    from huggingface_hub import errors

    try:
        yield
    except errors.RemoteEntryNotFoundError:
        raise FileNotFoundError from None
    except (errors.RepositoryNotFoundError, errors.HFValidationError):
        raise LabError(f"The Hugging Face hub has nothing public called “{repository}”.") from None
    except LabError:
        raise
    except Exception as error:
        # The HTTP client's errors share no base class with those of the hub or the system.
        reason = getattr(error, "strerror", None) or "the Hugging Face hub cannot be reached, or refused"
        raise LabError(f"Cannot download {repository}: {reason}.") from error


def is_cached(repository: str, name: str) -> bool:
    from huggingface_hub import try_to_load_from_cache

    try:
        return try_to_load_from_cache(repository, name) is not None
    except ValueError:
        return False


def model_file(repository: str, name: str) -> Path:
    """The path of one file of a model, which is downloaded unless the hub's cache knows it.

    Raises FileNotFoundError if the model has no such file.
    """
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if not is_cached(repository, name):
        with _downloading(repository):
            return Path(hf_hub_download(repository, name))
    if isinstance(path := try_to_load_from_cache(repository, name), str):
        return Path(path)
    raise FileNotFoundError


def download_tables(repository: str, folder: Path, progress: Callable[[float], None]) -> None:
    """Downloads every Parquet file of a data set into `folder`."""
    from huggingface_hub import HfApi

    hub, done = HfApi(), 0
    with _downloading(repository):
        # The hub's own call for listing files is avoided, because offline it retries for half a minute.
        listed = hub.dataset_info(repository, files_metadata=True, timeout=20).siblings or []
        sizes = {one.rfilename: one.size or 1 for one in listed if one.rfilename.endswith(".parquet")}
        if not sizes:
            raise LabError(f"The data set {repository} no longer holds a Parquet file.")

        class Reporter(tqdm):
            def __init__(self, *arguments: Any, **options: Any):
                options.update(file=io.StringIO(), disable=False)
                super().__init__(*arguments, **options)

            def update(self, n: float | None = 1) -> None:
                super().update(n)
                progress(min((done + self.n) / sum(sizes.values()), 1))

        for path, size in sizes.items():
            hub.hf_hub_download(repository, path, repo_type="dataset", local_dir=folder, tqdm_class=Reporter)
            done += size
