"""The two PP-OCR networks that rapidocr's wheel carries.

They are run directly: rapidocr's own pipeline finds text at full size, pads every line to a fixed
width and classifies each one's orientation, which together take most of its time.
"""

import os
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from alfred_shared.errors import Refused

Pixels = NDArray[Any]
"""A grey picture, rows first, 0 for black and 255 for white."""

DETECTOR = "PP-OCRv6_det_small.onnx"
RECOGNIZER = "PP-OCRv6_rec_small.onnx"


@cache
def _session(name: str) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Read on import.
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    package = find_spec("rapidocr")
    path = Path(package.origin).with_name("models") / name if package and package.origin else None
    if path is None or not path.is_file():
        raise Refused("ocr_missing", f"The document needs OCR, but rapidocr's {name} is missing.")
    options = onnxruntime.SessionOptions()
    # One core for each worker: more workers scale better than more threads.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # No two inputs have the same shape.
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


def run(name: str, picture: Pixels) -> NDArray[np.float32]:
    scaled = picture.astype(np.float32) / 127.5 - 1
    batch = np.ascontiguousarray(np.broadcast_to(scaled, (1, 3, *picture.shape)))
    output: NDArray[np.float32] = _session(name).run(None, {"x": batch})[0][0]
    return output


@cache
def alphabet() -> list[str]:
    """Return the recogniser's classes: the CTC blank, its characters and the space."""
    characters: str = _session(RECOGNIZER).get_modelmeta().custom_metadata_map["character"]
    return ["", *characters.splitlines(), " "]
