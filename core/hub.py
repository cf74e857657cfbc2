"""Downloads from the Hugging Face hub. The only other requests are for AlexNet and the blood cells."""

import io
import json
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from tqdm import tqdm

from .errors import LabError

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

UNREACHABLE = "the Hugging Face hub cannot be reached"
BROKEN = "the download broke off or arrived damaged. Check the connection, and try again"
# Many trials of a run need the same model. So that they do not each wait for a slow failure, it is repeated
# for a while without asking.
SLOW_SECONDS, REMEMBERED_SECONDS = 3, 30

# For each repository, this holds until when its failure is repeated, and the message.
_FAILED: dict[str, tuple[float, str]] = {}


@contextmanager
def _downloading(repository: str, otherwise: str) -> Iterator[None]:
    """`otherwise` is the reason to give if neither the hub nor the system gave one."""
    from huggingface_hub import errors

    try:
        yield
    except errors.RemoteEntryNotFoundError:
        raise FileNotFoundError from None
    except errors.GatedRepoError:
        raise LabError(
            f"{repository} is gated: its owner must grant you access. Ask for that on its page of the "
            "Hugging Face hub, and then sign in with `hf auth login` or set HF_TOKEN."
        ) from None
    except (errors.RepositoryNotFoundError, errors.HFValidationError):
        raise LabError(
            f"The Hugging Face hub has nothing public called “{repository}”. Check the spelling or, if it is "
            "private, sign in with `hf auth login`."
        ) from None
    except LabError:
        raise
    except Exception as error:  # The HTTP client's errors share no base class with the system's.
        raise LabError(f"Cannot download {repository}: {_reason(error) or otherwise}.") from error


def _reason(error: BaseException) -> str | None:
    from huggingface_hub import errors

    if isinstance(error, errors.LocalEntryNotFoundError) and error.__cause__:
        return _reason(error.__cause__)
    if isinstance(error, errors.OfflineModeIsEnabled):
        return "offline mode is on, and it is not on this computer yet. Unset HF_HUB_OFFLINE for one run"
    if isinstance(error, errors.FileMetadataError):
        return (
            "something answered in place of the Hugging Face hub. Sign in to the network, or check its proxy"
        )
    if not isinstance(error, errors.HfHubHTTPError):
        return getattr(error, "strerror", None)
    if (status := error.response.status_code) == HTTPStatus.TOO_MANY_REQUESTS:
        return (
            "the Hugging Face hub has had too many requests from this network. Wait five minutes, or sign in "
            "with `hf auth login`"
        )
    if status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        return f"the Hugging Face hub is out of order (HTTP {status}). Try again later"
    return f"the Hugging Face hub, or a proxy, refused (HTTP {status})"


def is_cached(repository: str, name: str) -> bool:
    from huggingface_hub import try_to_load_from_cache

    try:
        return try_to_load_from_cache(repository, name) is not None
    except ValueError:
        return False


def model_file(repository: str, name: str) -> Path:
    """The path of one file of a model, which is downloaded unless the hub's cache holds it whole.

    Raises FileNotFoundError if the model has no such file.
    """
    from huggingface_hub import try_to_load_from_cache

    if is_known := is_cached(repository, name):
        if not isinstance(cached := try_to_load_from_cache(repository, name), str):
            raise FileNotFoundError
        if _is_whole(Path(cached)):
            return Path(cached)
    began, (until, message) = time.monotonic(), _FAILED.get(repository, (0, ""))
    if began < until:
        raise LabError(message)
    try:
        return _download(repository, name, replaces=is_known)
    except LabError as error:
        if time.monotonic() - began > SLOW_SECONDS:
            _FAILED[repository] = time.monotonic() + REMEMBERED_SECONDS, str(error)
        raise


def _download(repository: str, name: str, *, replaces: bool) -> Path:
    from huggingface_hub import errors, get_hf_file_metadata, hf_hub_download, hf_hub_url

    # This asks once, where a download would retry for minutes. A missing file is left to the download, which
    # records it in the cache.
    with _downloading(repository, UNREACHABLE), suppress(errors.RemoteEntryNotFoundError):
        get_hf_file_metadata(hf_hub_url(repository, name))
    with _downloading(repository, BROKEN):
        path = Path(hf_hub_download(repository, name, force_download=replaces))
    if not _is_whole(path):
        raise LabError(f"Cannot download {repository}: {BROKEN}.")
    return path


def _is_whole(path: Path) -> bool:
    """The hub's client checks only a download's length, and never looks at its cache again."""
    try:
        if path.suffix == ".json":
            return isinstance(json.loads(path.read_bytes()), dict)
        with safe_open(path, "numpy"):
            return True
    except (OSError, ValueError, SafetensorError):
        return False


def download_tables(repository: str, folder: Path, progress: Callable[[float], None]) -> None:
    """Downloads every Parquet file of a data set into `folder`."""
    from huggingface_hub import HfApi

    hub, done = HfApi(), 0
    with _downloading(repository, UNREACHABLE):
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
                super().update(n or 0)
                progress(min((done + self.n) / sum(sizes.values()), 1))

        for path, size in sizes.items():
            with _downloading(repository, BROKEN):
                hub.hf_hub_download(
                    repository, path, repo_type="dataset", local_dir=folder, tqdm_class=Reporter
                )
            done += size
