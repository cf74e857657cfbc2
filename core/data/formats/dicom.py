"""DICOM, as a radiologist's viewer shows it. Only the fields that describe the pixels are ever read."""

import warnings
import zlib
from io import BytesIO
from typing import Any

import numpy as np

from .picture import Numbers
from .view import Unreadable

DICOM_SUFFIXES = (".dcm", ".dicom", ".ima")
DICOM_HEADER_BYTES = 132
# The first of these groups of fields describes the pixels, and the second holds them.
PIXEL_GROUPS = (0x0028, 0x7FE0)
# In a file of several frames, the rescale and the window may lie in these sequences.
FRAME_GROUPS = ("SharedFunctionalGroupsSequence", "PerFrameFunctionalGroupsSequence")
FRAME_FIELDS = ("PixelValueTransformationSequence", "FrameVOILUTSequence")
# Each pair names the ends of the stored values that only pad a picture, as a CT's are outside its circle.
PADDING_FIELDS = tuple(
    (f"{kind}PixelPaddingValue", f"{kind}PixelPaddingRangeLimit") for kind in ("", "Float", "DoubleFloat")
)
DEFLATED_SYNTAX, MAX_INFLATED_BYTES = b"1.2.840.10008.1.2.1.99", 4 * 10**8


def is_dicom(content: bytes) -> bool:
    return content[DICOM_HEADER_BYTES - 4 : DICOM_HEADER_BYTES] == b"DICM"


def pixel_fields(content: bytes) -> Any:
    """The file as a pydicom Dataset that says nothing of the patient, the place or the time."""
    import pydicom

    warnings.filterwarnings("ignore", module="pydicom")
    if DEFLATED_SYNTAX in content[:1024]:  # pydicom would unpack such a file whole, whatever its size.
        packed = content[144 + int.from_bytes(content[140:144], "little") :]
        if len(zlib.decompressobj(-15).decompress(packed, MAX_INFLATED_BYTES)) == MAX_INFLATED_BYTES:
            raise Unreadable(f"It unpacks to more than the limit of {MAX_INFLATED_BYTES // 10**6} MB.")
    whole, kept = pydicom.dcmread(BytesIO(content)), pydicom.Dataset()
    for group in PIXEL_GROUPS:
        for field in whole.group_dataset(group):
            if field.VR not in ("LT", "UT", "UR", "UI"):  # Comments and references could name someone.
                kept.add(field)
    for name in filter(whole.get, FRAME_GROUPS):
        frames = [
            {frame[key].tag: frame[key] for key in FRAME_FIELDS if key in frame} for frame in whole.get(name)
        ]
        setattr(kept, name, [pydicom.Dataset(frame) for frame in frames])
    if "DoseGridScaling" in whole:
        kept.add(whole["DoseGridScaling"])
    kept.remove_private_tags()
    kept.preamble, kept.file_meta = bytes(128), pydicom.FileMetaDataset()
    kept.file_meta.FileMetaInformationGroupLength = 0
    kept.file_meta.TransferSyntaxUID = whole.file_meta.TransferSyntaxUID
    return kept


def open_dicom(content: bytes) -> Numbers:
    from pydicom import pixels

    fields = pixel_fields(content)
    if "Rows" not in fields or not fields.group_dataset(PIXEL_GROUPS[1]):
        raise Unreadable("This DICOM file holds no picture.")
    kind = fields.PhotometricInterpretation
    is_grey, is_palette = kind.startswith("MONOCHROME"), kind == "PALETTE COLOR"
    has_window = is_grey and _has_window(_of_frame(fields, 0, FRAME_FIELDS[1]))
    is_rescaled = is_grey and _is_rescaled(_of_frame(fields, 0, FRAME_FIELDS[0]))
    # Each file of radiation doses has a unit of its own, so the depth of its numbers says nothing of white.
    dose_unit = float(fields.get("DoseGridScaling") or 0)
    bits = 0 if dose_unit else int(fields.get("BitsStored") or 0)
    is_bytes = (
        has_window or is_palette or (bits == 8 and not (is_rescaled or fields.get("PixelRepresentation")))
    )

    def read(place: int) -> np.ndarray:
        values = _stored_frame(fields, place)
        padding = _padding(values, fields) if is_grey else np.ma.nomask
        if is_palette:
            values = pixels.apply_color_lut(values, fields)[..., :3]
            values = values >> 8 if values.max() > 255 else values
        if is_rescaled:
            values = pixels.apply_modality_lut(values, _of_frame(fields, place, FRAME_FIELDS[0]))
        elif dose_unit:
            values = values * dose_unit
        if has_window:
            values = _windowed(values, _of_frame(fields, place, FRAME_FIELDS[1])).round()
        return np.ma.atleast_3d(
            np.ma.masked_array(values.astype(np.uint8 if is_bytes else np.float32), padding)
        )

    return Numbers(
        read,
        (fields.Columns, fields.Rows),
        1 if is_grey else 3,
        np.dtype(np.uint8 if is_bytes else np.float32),
        slices=int(fields.get("NumberOfFrames") or 1),
        stated=2**bits - 1,
        is_colour=not is_grey,
        is_inverted=kind == "MONOCHROME1",
        profile=fields.get("ICCProfile"),
        has_window=has_window,
    )


def _stored_frame(fields: Any, place: int) -> np.ndarray:
    """pydicom's own plugin for lossless and 12-bit JPEG is under the GPL, so imagecodecs unpacks those."""
    from pydicom import encaps, pixels, uid

    syntax = fields.file_meta.TransferSyntaxUID
    if syntax in (uid.JPEGBaseline8Bit, uid.JPEGExtended12Bit) and fields.BitsStored == 8:
        return pixels.pixel_array(fields, index=place, decoding_plugin="pillow")
    if syntax not in (*uid.JPEGTransferSyntaxes, *uid.JPEGLSTransferSyntaxes):
        return pixels.pixel_array(fields, index=place)
    import imagecodecs

    frame = encaps.get_frame(fields.PixelData, place, number_of_frames=int(fields.get("NumberOfFrames") or 1))
    if syntax in uid.JPEGLSTransferSyntaxes:
        values = imagecodecs.jpegls_decode(frame)
        values = values if values.shape[:2] == (fields.Rows, fields.Columns) else np.moveaxis(values, 0, -1)
    else:
        # Naming one colour space twice leaves the numbers as they are stored.
        space = "RGB" if fields.SamplesPerPixel == 3 else None
        values = imagecodecs.jpeg_decode(frame, colorspace=space, outcolorspace=space)
    if fields.PhotometricInterpretation.startswith("YBR"):
        return pixels.convert_color_space(values, "YBR_FULL", "RGB")
    # JPEG knows no signs, so the highest stored bit is spread over the unused ones.
    unused = max(8 * values.itemsize - fields.BitsStored, 0)
    return (values << unused).view(f"{'ui'[fields.PixelRepresentation]}{values.itemsize}") >> unused


def _padding(stored: np.ndarray, fields: Any) -> Any:
    for names in PADDING_FIELDS:
        if ends := [fields.get(name) for name in names if fields.get(name) is not None]:
            # Some scanners write a negative value as an unsigned one, which the cast puts right.
            low, high = np.sort(np.array(ends).astype(stored.dtype))[[0, -1]]
            return (low <= stored) & (stored <= high)
    return np.ma.nomask


def _of_frame(fields: Any, place: int, name: str) -> Any:
    """The fields that hold a frame's rescale or window: its own, those of all frames, or the file's."""
    shared, own = (fields.get(group) or [] for group in FRAME_GROUPS)
    return next(
        (frame.get(name)[0] for frame in (*own[place : place + 1], *shared) if frame.get(name)), fields
    )


def _is_rescaled(fields: Any) -> bool:
    slope, intercept = fields.get("RescaleSlope"), fields.get("RescaleIntercept")
    has_line = slope is not None and intercept is not None and (slope, intercept) != (1, 0)
    return has_line or bool(fields.get("ModalityLUTSequence"))


def _has_window(fields: Any) -> bool:
    has_ends = fields.get("WindowCenter") is not None and fields.get("WindowWidth")
    return bool(has_ends or fields.get("VOILUTSequence"))


def _windowed(values: np.ndarray, fields: Any) -> np.ndarray:
    """Gives levels from 0 to 255."""
    import pydicom

    if tables := fields.get("VOILUTSequence"):
        holder = pydicom.Dataset()
        holder.VOILUTSequence = tables
        holder.set_original_encoding(False, True)
        levels = pydicom.pixels.apply_voi(values.round().astype(np.int64), holder)
        return (levels * (255 / (2 ** tables[0].LUTDescriptor[2] - 1))).clip(0, 255)
    # pydicom spreads a window over the range of the stored type, so it is told that this is a byte.
    window = pydicom.Dataset()
    window.PhotometricInterpretation, window.BitsStored, window.PixelRepresentation = "MONOCHROME2", 8, 0
    window.WindowCenter, window.WindowWidth = fields.WindowCenter, fields.WindowWidth
    is_narrow = np.min(fields.WindowWidth) < 1
    window.VOILUTFunction = fields.get("VOILUTFunction") or ("LINEAR_EXACT" if is_narrow else "LINEAR")
    return pydicom.pixels.apply_windowing(values, window)
