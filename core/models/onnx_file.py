"""A model as one ONNX file, with its preparation inside. Importing this loads neither torch nor onnx."""

import json
import logging
import threading
import warnings
from importlib.util import find_spec
from typing import TYPE_CHECKING

from ..errors import LabError

if TYPE_CHECKING:
    from .model import Model

FORMAT_VERSION, OPSET = 1, 18
INPUT, OUTPUT = "pictures", "probabilities"
ABOUT = (
    f"A model trained in SDA Lab. `{INPUT}` is 8-bit RGB of any size, as (pictures, height, width, 3). "
    f"`{OUTPUT}` has a column for each name in the metadata `classes`, which is a JSON list."
)
# One ONNX file cannot hold more than this.
MOST_BYTES = 2**31 - 2**24

_EXPORTING = threading.Lock()


def check_installed() -> None:
    if not all(map(find_spec, ("onnx", "onnxscript"))):
        raise LabError(
            "ONNX needs two more packages. In SDA Lab’s environment, run `pip install onnx onnxscript`."
        )


def of_stored(key: str) -> bytes:
    check_installed()
    from .model import load

    return of_model(load(key))


def of_model(model: "Model") -> bytes:
    import torch

    from .whole import Whole

    if sum(one.nbytes for one in model.state_dict().values()) > MOST_BYTES:
        raise LabError("An ONNX file holds at most 2 GB, and this model is larger. Download it as a zip.")
    free = dict.fromkeys(range(3), torch.export.Dim.DYNAMIC)
    # The exporter's remarks are about its own workings, which a user can do nothing about.
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with _EXPORTING, warnings.catch_warnings(action="ignore"):
        try:
            program = torch.onnx.export(
                Whole(model),
                (torch.zeros(2, 37, 41, 3, dtype=torch.uint8),),
                input_names=[INPUT],
                output_names=[OUTPUT],
                dynamic_shapes=[free],
                opset_version=OPSET,
                verbose=False,
            )
        except torch.onnx.OnnxExporterError as error:
            cause = str(error.__cause__ or error).strip().partition("\n")[0][:200].rstrip(".")
            raise LabError(f"This model cannot be written as ONNX: {cause}. Download it as a zip.") from error
    assert program
    graph = program.model.graph
    taken, given = graph.inputs[0].shape, graph.outputs[0].shape
    assert taken and given
    for place, name in enumerate(("count", "height", "width")):
        taken[place] = name
    given[0] = "count"
    # The exporter notes where each operation came from, with the paths of this computer.
    graph.metadata_props.clear()
    for node in graph.all_nodes():
        node.metadata_props.clear()
    program.model.doc_string = ABOUT
    program.model.metadata_props.update(
        classes=json.dumps(model.card.classes), format_version=str(FORMAT_VERSION)
    )
    return program.model_proto.SerializeToString()
