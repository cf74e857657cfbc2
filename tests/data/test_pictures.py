"""Pictures as microscopes, scanners and phones save them. Each level follows from how it was made."""

import io
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import imagecodecs
import numpy as np
import pillow_heif
import pydicom
import pytest
import tifffile
from PIL import Image, ImageCms

from sda_lab import LabError, inspect
from sda_lab.core.data import snapshots, uploading
from sda_lab.core.data.catalogue import open_dataset, quietly
from sda_lab.core.data.decode import decode
from sda_lab.core.data.formats.view import View
from tests.files import PATIENT, dicom, encoded, picture, sites, tiff, write_folder, write_tar, write_zip

TEAL = np.array([0.2, 0.5, 0.8])


def flat(level, dtype=np.uint16, side=16):
    """A number gives a grey picture, and several give its bands, last."""
    return np.broadcast_to(np.asarray(level).round(6), (side, side, *np.shape(level))).astype(dtype, "C")


def planes(level, dtype=np.uint16):
    return np.moveaxis(flat(level, dtype), -1, 0)


def png_with(content, kind, body):
    chunk = struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
    return content[:33] + chunk + content[33:]


def packed_dicom(values, syntax, encode, kind="MONOCHROME2", bits=12, **fields):
    scan = pydicom.dcmread(io.BytesIO(dicom(values, kind, bits, **fields)))
    scan.file_meta.TransferSyntaxUID = syntax
    scan.PixelData = pydicom.encaps.encapsulate([bytes(encode(values))])
    scan["PixelData"].VR = "OB"
    scan.save_as(content := io.BytesIO())
    return content.getvalue()


@pytest.mark.parametrize("kind", ["grey", "signed", "colour"])
@pytest.mark.parametrize("syntax", [pydicom.uid.JPEGLosslessSV1, pydicom.uid.JPEGLSLossless])
def test_lossless_jpeg_in_dicom_gives_what_plain_dicom_does(syntax, kind):
    values = np.random.default_rng(0).integers(-2000, 2000, (24, 32, 3)).cumsum(axis=0) // 24
    values, fields = {
        "grey": (abs(values[..., 0]).astype(np.uint16), {}),
        "signed": (values[..., 0].astype(np.int16), {"WindowCenter": 0, "WindowWidth": 900}),
        "colour": ((values % 16 * [1, 4, 15]).astype(np.uint8), {"kind": "RGB", "bits": 8}),
    }[kind]

    def encode(values):
        stored = values if kind == "colour" else values.view(np.uint16) & 0xFFF
        if syntax == pydicom.uid.JPEGLSLossless:
            return imagecodecs.jpegls_encode(stored)
        space = "RGB" if kind == "colour" else None
        return imagecodecs.jpeg8_encode(
            stored, lossless=True, bitspersample=fields.get("bits", 12), colorspace=space, outcolorspace=space
        )

    plain = decode(dicom(values, **fields), 32)
    assert plain.std() > 2 and np.array_equal(
        decode(packed_dicom(values, syntax, encode, **fields), 32), plain
    )


def heic(image, **options):
    content = io.BytesIO()
    pillow_heif.from_pillow(image).save(content, quality=95, **options)
    return content.getvalue()


def page_by_page(levels):
    content = io.BytesIO()
    with tifffile.TiffWriter(content) as writer:
        for level in levels:
            writer.write(flat(level, np.uint8))
    return content.getvalue()


def frames(levels, format):
    first, *rest = (Image.new("L", (16, 16), level) for level in levels)
    return encoded(first, format, save_all=True, append_images=rest)


def item(**fields):
    one = pydicom.Dataset()
    one.update(fields)
    return [one]


def linear_profile(space):
    """A profile whose values are proportional to light, so that 0.214 shows as the sRGB level 0.5."""
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    curve = profile.index(b"para")
    profile = profile[:curve] + b"curv" + bytes(8) + profile[curve + 12 :]
    return profile if space == "RGB" else profile.replace(b"RGB ", b"GRAY", 1).replace(b"gTRC", b"kTRC")


@pytest.fixture
def read(tmp_path):
    """Puts each picture in a domain of its own, and gives their colours and the warnings."""

    def read(*contents, suffix=".tif", **options):
        files = {f"{number}/cells/a{suffix}": content for number, content in enumerate(contents)}
        found = inspect(write_folder(tmp_path / "set", files), **options)
        assert found["skipped"] == []
        return np.array([*found["mean_rgb"].values()]), " ".join(found["warnings"])

    return read


MAX_SAMPLE_VALUE = [(281, "H", 1, 4095, False)]
CT = {"RescaleSlope": 2, "RescaleIntercept": -1000, "WindowCenter": [0, 900], "WindowWidth": [1000, 50]}
COLOUR = Image.fromarray(flat(TEAL * 255, np.uint8, 64))
DIM = Image.new("RGB", (16, 16), (55, 55, 55))
KINDS = {
    "ImageJ": (lambda: tiff(planes(TEAL * 255, np.uint8), imagej=True, metadata={"axes": "CYX"}), TEAL),
    "OME": (
        lambda: tiff(
            planes(TEAL * 65535),
            ome=True,
            photometric="minisblack",
            metadata={"axes": "CYX"},
            compression="lzw",
        ),
        TEAL,
    ),
    "two channels": (
        lambda: tiff(planes([51, 204], np.uint8), imagej=True, metadata={"axes": "CYX"}),
        [0.2, 0.8, 0],
    ),
    "planar": (
        lambda: tiff(planes(TEAL * 65535), photometric="rgb", planarconfig="separate", byteorder=">"),
        TEAL,
    ),
    "planar bytes": (
        lambda: tiff(planes(TEAL * 255, np.uint8), photometric="rgb", planarconfig="separate"),
        TEAL,
    ),
    "12-bit colour": (lambda: tiff(flat(TEAL * 4095), photometric="rgb", bigtiff=True), TEAL),
    "12-bit colour PNG": (lambda: imagecodecs.png_encode(flat(TEAL * 4095)), TEAL),
    "white is zero": (lambda: tiff(flat(0.7 * 65535), photometric="miniswhite"), 0.3),
    "white is zero in bytes": (lambda: tiff(flat(0.7 * 255, np.uint8), photometric="miniswhite"), 0.3),
    "stated in a tag": (lambda: tiff(flat(410), extratags=MAX_SAMPLE_VALUE), 0.1),
    "stated in OME": (lambda: tiff(flat(410), ome=True, metadata={"SignificantBits": 12}), 0.1),
    "stated in a PNG": (lambda: png_with(imagecodecs.png_encode(flat(410)), b"sBIT", b"\x0c"), 0.1),
    "stated, but scaled up": (lambda: png_with(imagecodecs.png_encode(flat(32768)), b"sBIT", b"\x0c"), 0.5),
    "half transparent": (lambda: imagecodecs.png_encode(flat([19660, 32768])), 0.65),
    "half transparent TIFF": (lambda: tiff(flat([19660, 32768]), extrasamples=["unassalpha"]), 0.65),
    "premultiplied": (
        lambda: tiff(flat([9830, 32768]) * np.uint16([2, 1]), extrasamples=["assocalpha"]),
        0.8,
    ),
    "a transparent level": (lambda: encoded(Image.fromarray(flat(19660)), transparency=19660), 1),
    "HEIC": (lambda: heic(COLOUR), TEAL),
    "AVIF": (lambda: encoded(COLOUR, "avif"), TEAL),
    "MONOCHROME1": (lambda: dicom(flat(0.7 * 4095), "MONOCHROME1"), 0.3),
    "rescale and window": (lambda: dicom(flat(400), **CT), 0.3),
    "signed and inverted": (
        lambda: dicom(flat(-200, np.int16), "MONOCHROME1", 16, WindowCenter=0, WindowWidth=1000),
        0.7,
    ),
    "window for each frame": (
        lambda: dicom(
            flat(300),
            SharedFunctionalGroupsSequence=item(FrameVOILUTSequence=item(WindowCenter=500, WindowWidth=1000)),
        ),
        0.3,
    ),
    "look-up table": (
        lambda: dicom(
            flat(101),
            VOILUTSequence=item(LUTDescriptor=[3, 100, 12], LUTData=np.uint16([0, 1229, 4095]).tobytes()),
        ),
        0.3,
    ),
    "RLE": (lambda: dicom(flat(TEAL * 255, np.uint8), "RGB", 8, pydicom.uid.RLELossless), TEAL),
    "JPEG 2000": (lambda: dicom(flat(1229, side=64), compression=pydicom.uid.JPEG2000Lossless), 0.3),
    "profile in a JPEG": (lambda: encoded(DIM, "jpeg", icc_profile=linear_profile("RGB")), 0.5),
    "profile in a HEIC": (lambda: heic(DIM, icc_profile=linear_profile("RGB")), 0.5),
    "profile of grey": (lambda: encoded(DIM.convert("L"), icc_profile=linear_profile("GRAY")), 0.5),
    "profile in 16 bits": (
        lambda: tiff(
            flat([55 * 257] * 3),
            photometric="rgb",
            iccprofile=linear_profile("RGB"),
            extratags=[(281, "H", 1, 65535, False)],
        ),
        0.5,
    ),
    "broken profile": (lambda: encoded(DIM, icc_profile=b"junk"), 55 / 255),
}


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_has_the_colour_that_it_was_given(kind, read):
    make, colour = KINDS[kind]
    assert np.abs(read(make())[0] - colour).max() < 0.015


@pytest.mark.parametrize("bits", [10, 12, 14, 16])
def test_a_set_has_one_scale_so_a_dark_site_stays_dark(bits, read):
    dark, bright = (tiff(flat(share * (2**bits - 1))) for share in (0.1, 0.9))
    colours, warnings = read(picture((51, 51, 51), size=(64, 64)), dark, bright)
    assert colours[:, 0] == pytest.approx([0.2, 0.1, 0.9], abs=0.005)
    assert f"2 pictures, such as 1/cells/a.tif. They are read as {bits}-bit" in warnings
    assert "one scale for the whole set" in warnings


def test_stated_depths_differ_between_sites_and_the_user_overrides_them(read):
    scans = [dicom(flat(0.25 * 2**bits), bits=bits) for bits in (10, 14)]
    colours, warnings = read(*scans, suffix="")
    assert colours[:, 0] == pytest.approx([0.25, 0.25], abs=0.005) and "their files state" in warnings
    assert read(*scans, suffix="", bits=13)[0][:, 0] == pytest.approx([1 / 32, 0.5], abs=0.005)


def test_hounsfield_units_agree_however_each_scanner_stores_them(read):
    water = dicom(flat(1024), RescaleSlope=1, RescaleIntercept=-1024), dicom(flat(0, np.int16), bits=16)
    air, bone = (dicom(flat(level, np.int16), bits=16) for level in (-1000, 1000))
    air_too = dicom(flat(24), RescaleSlope=1, RescaleIntercept=-1024)
    colours, warnings = read(*water, air, air_too, bone, suffix=".dcm")
    assert colours[:, 0] == pytest.approx([0.5, 0.5, 0, 0, 1], abs=0.005) and "-1,000 to 1,000" in warnings


def with_margin(level, margin, dtype):
    """The top quarter is the margin."""
    values = flat(level, dtype)
    values[:4] = margin
    return values


def geotiff(level, margin, dtype, declared=None):
    tags = [(42113, "s", 0, declared or str(margin), False)]
    return tiff(with_margin(level, margin, dtype), extratags=tags)


def padded(values, *ends, kind="MONOCHROME2", bits=16, vr="SS", **fields):
    scan = pydicom.dcmread(io.BytesIO(dicom(values, kind, bits, **fields)))
    for name, end in zip(("PixelPaddingValue", "PixelPaddingRangeLimit"), ends, strict=False):
        scan.add_new(name, vr, end)
    scan.save_as(content := io.BytesIO())
    return content.getvalue()


NO_DATA = {
    "lowest float": lambda share: geotiff(share, np.finfo("f4").min, "f4", "-3.4028234663852886e+38"),
    "lowest float, rounded": lambda share: geotiff(share, np.finfo("f4").min, "f4", "-3.40282e+38"),
    "lowest double": lambda share: geotiff(share, np.finfo("f8").min, "f8"),
    "not a number": lambda share: geotiff(share, np.nan, "f4"),
    "-9999": lambda share: geotiff(share * 4095, -9999, np.int16),
    "65535 in colour": lambda share: geotiff([share * 4095] * 3, 65535, np.uint16),
    "padding": lambda share: padded(with_margin(share * 4095, -32768, np.int16), -32768),
    "padding written unsigned": lambda share: padded(
        with_margin(share * 4095, -2000, np.int16), 63536, vr="US"
    ),
    "a range of padding": lambda share: padded(
        with_margin(share * 4095, 65000, np.uint16), 65535, 60000, vr="US"
    ),
    "padding before a rescale": lambda share: padded(
        with_margin(share * 4095 + 1024, -2000, np.int16), -2000, RescaleSlope=1, RescaleIntercept=-1024
    ),
    "padding of an inverted picture": lambda share: padded(
        with_margin((1 - share) * 4095, -2000, np.int16), -2000, kind="MONOCHROME1"
    ),
    "padding beyond a window": lambda share: padded(
        with_margin(share * 1000, 32767, np.int16), 32767, WindowCenter=500, WindowWidth=1000
    ),
}


@pytest.mark.parametrize("kind", NO_DATA)
def test_what_a_file_declares_as_no_data_is_black_and_sets_no_scale(kind, read):
    dark, bright = map(NO_DATA[kind], (0.2, 0.8))
    assert read(dark, bright)[0][:, 0] == pytest.approx([0.75 * 0.2, 0.75 * 0.8], abs=0.005)


def test_no_data_is_black_on_a_scale_that_starts_below_zero_too(read):
    pictures = geotiff(-100, -9999, "f4"), geotiff(0, -9999, "f4"), geotiff(100, np.nan, "f4")
    assert read(*pictures)[0][:, 0] == pytest.approx([0, 0.75 * 0.5, 0.75], abs=0.005)


def in_32_bits(level, **fields):
    scan = pydicom.dcmread(io.BytesIO(dicom(flat(0), bits=16, **fields)))
    scan.BitsAllocated, scan.BitsStored, scan.HighBit = 32, 32, 31
    scan.PixelData = flat(level, "<u4").tobytes()
    scan.save_as(content := io.BytesIO())
    return content.getvalue()


def test_32_bits_that_are_hardly_used_do_not_come_out_black(read):
    assert read(in_32_bits(250_000), in_32_bits(10**6))[0][:, 0] == pytest.approx([0.25, 1], abs=0.005)


def test_doses_agree_whatever_unit_each_file_counts_in(read):
    doses = [
        in_32_bits(gray / unit, DoseGridScaling=unit) for gray, unit in ((1, 1e-9), (1, 1e-3), (4, 1e-6))
    ]
    assert read(*doses)[0][:, 0] == pytest.approx([0.25, 0.25, 1], abs=0.005)


def test_pydicoms_own_dose_is_shown_in_proportion():
    path = Path(pydicom.__file__).parent / "data/test_files/rtdose_1frame.dcm"
    doses = pydicom.dcmread(path).pixel_array
    assert np.abs(decode(path.read_bytes(), 10, view=View())[0] - 255 * (doses / doses.max())).max() <= 1


FOUR = np.array([0.2, 0.5, 0.8, 0.1])
GEO_KEYS = [(34735, "H", 4, (1, 1, 0, 0), False)]
FOUR_BANDS = {
    "bytes": lambda: tiff(flat(FOUR * 255, np.uint8)),
    "12 bits": lambda: tiff(flat(FOUR * 4095)),
    "fractions": lambda: tiff(flat(FOUR, np.float32)),
    "planes": lambda: tiff(planes(FOUR * 255, np.uint8), photometric="rgb", planarconfig="separate"),
    "no metadata": lambda: tiff(flat(FOUR * 255, np.uint8), metadata=None),
    "GeoTIFF": lambda: tiff(flat(FOUR * 255, np.uint8), metadata=None, software=False, extratags=GEO_KEYS),
}


@pytest.mark.parametrize("kind", FOUR_BANDS)
def test_a_fourth_band_is_not_taken_for_transparency(kind, read):
    for bands, colour in {None: FOUR[:3], "4,3,2": FOUR[:0:-1], 3: FOUR[2]}.items():
        colours, warnings = read(FOUR_BANDS[kind](), bands=bands)
        assert np.abs(colours - colour).max() < 0.005 and "4 channels" in warnings


def test_real_transparency_is_white_until_bands_are_chosen(read):
    cut_out = tiff(with_margin([0, 0, 0, 255], 0, np.uint8))
    veil = encoded(Image.new("RGBA", (16, 16), (0, 0, 0, 191)), "tiff")
    colours, warnings = read(cut_out, veil)
    assert np.abs(colours - 0.25).max() < 0.005 and "channels" not in warnings
    assert np.abs(read(cut_out, veil, bands="4,1,2")[0] - [0.75, 0, 0]).max() < 0.005


NOISE = np.random.default_rng(0).integers(256, size=(16, 16, 4), dtype=np.uint8)
CONTENTS = {
    "colour": (NOISE[..., :3], {}),
    "grey": (NOISE[..., 0], {"photometric": "miniswhite"}),
    "palette": (NOISE[..., 0], {"colormap": 257 * NOISE[..., 1:].reshape(3, 256).astype(np.uint16)}),
    "inks": (NOISE, {"photometric": "separated"}),
    "one bit": (NOISE[..., 0] > 127, {"photometric": "miniswhite"}),
}
PACKINGS = {
    **{name: {"compression": name} for name in ("jpeg2000", "jpegxl", "lerc", "webp", "png", "zstd")},
    "big-endian BigTIFF": {"bigtiff": True, "byteorder": ">"},
}


@pytest.mark.parametrize(
    ("content", "packing"),
    [
        *(("colour", packing) for packing in PACKINGS),
        *((content, packing) for content in ("grey", "palette", "inks") for packing in ("jpeg2000", "lerc")),
        *((content, "big-endian BigTIFF") for content in ("grey", "palette", "inks", "one bit")),
    ],
)
def test_however_a_tiff_is_packed_it_gives_pillows_pixels_of_the_plain_one(content, packing):
    values, options = CONTENTS[content]
    plain = np.moveaxis(np.array(Image.open(io.BytesIO(tiff(values, **options))).convert("RGB")), 2, 0)
    assert np.array_equal(decode(tiff(values, **options, **PACKINGS[packing]), 16), plain)


def test_dropped_pictures_share_a_scale_too():
    names, said = snapshots.keep_all([("a.tif", tiff(flat(410))), ("b.tif", tiff(flat(3686)))])
    assert [snapshots.load(name).max() for name in names] == [26, 230] and "12-bit" in said[0]


LEVELS = [10, 200, 90, 40, 60]
STACKS = {
    "ImageJ": lambda: tiff(planes(LEVELS, np.uint8), imagej=True, metadata={"axes": "ZYX"}),
    "pages": lambda: page_by_page(LEVELS),
    "Pillow": lambda: frames(LEVELS, "tiff"),
    "GIF": lambda: frames(LEVELS, "gif"),
    "DICOM": lambda: dicom(planes(LEVELS, np.uint8), bits=8),
}


@pytest.mark.parametrize("kind", STACKS)
def test_a_stack_is_warned_of_and_the_user_chooses(kind, read):
    stack = STACKS[kind]()
    for choice, level in {None: 10, "middle": 90, "last": 60, 4: 40, "max": 200, "mean": 80}.items():
        colours, warnings = read(stack, slice=choice)
        assert colours[0, 0] == pytest.approx(level / 255, abs=1e-3) and "Stacks of several" in warnings
    with pytest.raises(LabError, match="5 slices, and slice 6"):
        read(stack, slice=6)


def test_bands_are_warned_of_and_the_user_chooses(read):
    hyperstack = np.stack([planes(LEVELS, np.uint8), planes(LEVELS, np.uint8) + 5])
    for content in (
        tiff(flat(LEVELS, np.uint8), photometric="minisblack", planarconfig="contig"),
        tiff(flat(LEVELS, np.uint8)),
        tiff(hyperstack, imagej=True, metadata={"axes": "ZCYX"}),
    ):
        for bands, levels in {None: LEVELS[:3], "5,4,1": [60, 40, 10], 2: [200] * 3}.items():
            colours, warnings = read(content, bands=bands)
            assert colours[0] * 255 == pytest.approx(levels, abs=0.1) and "5 channels" in warnings
    assert read(content, bands=[2], slice="max")[0][0, 0] == pytest.approx(205 / 255, abs=1e-3)


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"slice": "0"}, "first, middle"), ({"bands": "r,g"}, "as in 4,3,2"), ({"bits": 3}, "8 to 32")],
)
def test_a_bad_choice_says_what_is_allowed(options, cause, read):
    with pytest.raises(LabError, match=cause):
        read(picture("red"), **options)


def test_ordinary_pictures_are_pillows_own_pixels_even_with_an_srgb_profile():
    noise = np.random.default_rng(0).integers(65536, size=(24, 24, 3), dtype=np.uint16)
    image = Image.fromarray((noise >> 8).astype(np.uint8))
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    for content in (encoded(image), encoded(image, "jpeg", icc_profile=srgb), imagecodecs.png_encode(noise)):
        assert np.array_equal(
            decode(content, 24), np.moveaxis(np.array(Image.open(io.BytesIO(content))), 2, 0)
        )


def test_a_deep_picture_is_turned_upright():
    upright = np.arange(0, 65536, 256, np.uint16).reshape(16, 16)
    turned = tiff(np.rot90(upright), extratags=[(274, "H", 1, 6, False)])
    assert np.array_equal(decode(turned, 16), decode(tiff(upright), 16))


def test_a_pyramid_is_read_at_the_smallest_level_that_is_large_enough():
    content = io.BytesIO()
    with tifffile.TiffWriter(content) as writer:
        writer.write(flat(10, np.uint8, 256), subifds=2, tile=(16, 16))
        for level, side in ((20, 64), (30, 16)):
            writer.write(flat(level, np.uint8, side), subfiletype=1, tile=(16, 16))
    assert [decode(content.getvalue(), side).max() for side in (16, 64)] == [20, 10]


@pytest.mark.parametrize("way", ["zip", "tar", "folder", "path"])
def test_nothing_of_a_patient_is_kept(way, tmp_path, home):
    files = {
        name: dicom(flat(400 + place), **CT)
        for place, name in enumerate(sites("{domain}/{label}/IM{number}"))
    }
    files |= {"DICOMDIR": dicom(flat(0)), "north/cat/cut.dcm": PATIENT.encode()}
    if way == "path":
        name = inspect(write_folder(tmp_path / "scans", files))["id"]
    else:
        if way != "folder":
            archive = (write_zip if way == "zip" else write_tar)(tmp_path / f"scans.{way}", files)
            files = {archive.name: archive.read_bytes()}
        name = uploading.accept(((name, io.BytesIO(one)) for name, one in files.items()), quietly).id
    pixels = open_dataset(name).pool.pixels()
    assert len(pixels) == 10 and abs(pixels.mean() / 255 - 0.31) < 0.01
    assert [one["file"] for one in inspect(name)["skipped"]] == ["north/cat/cut.dcm"]
    for file in filter(lambda path: path.is_file(), home.rglob("*")):
        content = file.read_bytes()
        assert file.suffix != ".zip" and PATIENT.encode() not in (
            zlib.decompress(content, 31) if content.startswith(b"\x1f\x8b") else content
        )


def test_heavy_readers_are_not_loaded_for_ordinary_pictures(tmp_path):
    check = (
        "import sys, sda_lab; sda_lab.inspect(sys.argv[1]); "
        "sys.exit(bool({'pydicom', 'tifffile', 'imagecodecs', 'pi_heif'} & {*sys.modules}))"
    )
    assert (
        subprocess.run([sys.executable, "-c", check, write_folder(tmp_path / "a", sites())]).returncode == 0
    )
