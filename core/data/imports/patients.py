"""Takes the patients' fields out of the DICOM files of an upload, because SDA Lab keeps a copy of it."""

import io
import posixpath
import tarfile
from pathlib import Path

from ...paths import replacing
from ..formats.dicom import DICOM_HEADER_BYTES, DICOM_SUFFIXES, is_dicom, pixel_fields
from .named_files import DICOM_INDEX, Tree
from .source import ARCHIVE_SUFFIXES, stem_of


def remove_from(tree: Tree, upload: Path) -> Path:
    """Gives the path of the upload without them. For an archive that is a new file, beside the old one."""
    dicoms = {name for name in tree.names if _is_dicom(name, tree.start_of(name, DICOM_HEADER_BYTES))}
    if not dicoms:
        return upload
    if upload.is_dir() or not upload.name.lower().endswith(ARCHIVE_SUFFIXES):
        for name in dicoms:
            content = _pixels_alone(name, tree.read(name))
            with replacing((upload if upload.is_dir() else upload.parent) / name) as temporary:
                temporary.write_bytes(content)
        return upload
    # A tar keeps a name's bytes as they are, so the user can still choose their encoding.
    packed = upload.with_name(stem_of(upload) + (".tar.gz" if upload.suffix.lower() == ".tgz" else ".tgz"))
    with (
        replacing(packed) as temporary,
        tarfile.open(
            temporary,
            "w:gz",
            compresslevel=1,
            format=tarfile.GNU_FORMAT,
            encoding=tree.codec,
            errors="replace",
        ) as archive,
    ):
        for name in tree.names:
            content = _pixels_alone(name, tree.read(name)) if name in dicoms else tree.read(name)
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return packed


def without_patient(name: str, content: bytes) -> bytes:
    return _pixels_alone(name, content) if _is_dicom(name, content[:DICOM_HEADER_BYTES]) else content


def _is_dicom(name: str, start: bytes) -> bool:
    return name.lower().endswith(DICOM_SUFFIXES) or is_dicom(start)


def _pixels_alone(name: str, content: bytes) -> bytes:
    """A file that cannot be read is kept as a bare header, so that it is still reported."""
    file = io.BytesIO()
    try:
        if posixpath.basename(name).upper() != DICOM_INDEX:
            pixel_fields(content).save_as(file)
    except Exception:  # pydicom fails in many ways.
        return bytes(DICOM_HEADER_BYTES - 4) + b"DICM"
    return file.getvalue()
