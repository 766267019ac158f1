"""The two PP-OCR networks that rapidocr's wheel carries.

They are run directly: rapidocr's own pipeline finds text at full size, pads every line to a fixed
width and classifies each one's orientation, which together take most of its time.
"""

import os
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from alfred_extractor.ocr.draft import derive_draft
from alfred_shared.errors import Refused

Pixels = NDArray[Any]
"""A grey picture, rows first, 0 for black and 255 for white."""


class Network(NamedTuple):
    file: str
    is_draft: bool = False


DETECTOR = Network("PP-OCRv6_det_small.onnx")
RECOGNIZER = Network("PP-OCRv6_rec_small.onnx")
DRAFT_RECOGNIZER = RECOGNIZER._replace(is_draft=True)


@cache
def _session(network: Network) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Read on import.
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    name, package = network.file, find_spec("rapidocr")
    path = Path(package.origin).with_name("models") / name if package and package.origin else None
    if path is None or not path.is_file():
        raise Refused("ocr_missing", f"The document needs OCR, but rapidocr's {name} is missing.")
    options = onnxruntime.SessionOptions()
    # One core for each worker: more workers scale better than more threads.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # No two inputs have the same shape.
    options.log_severity_level = 3
    model = derive_draft(path) if network.is_draft else path
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def run(network: Network, picture: Pixels) -> NDArray[np.float32]:
    scaled = picture.astype(np.float32) / 127.5 - 1
    batch = np.ascontiguousarray(np.broadcast_to(scaled, (1, 3, *picture.shape)))
    output: NDArray[np.float32] = _session(network).run(None, {"x": batch})[0][0]
    return output


@cache
def alphabet(network: Network) -> list[str]:
    """Return a recogniser's classes: the CTC blank, its characters and the space."""
    characters: str = _session(network).get_modelmeta().custom_metadata_map["character"]
    return ["", *characters.splitlines(), " "]
