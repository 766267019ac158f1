"""Derives the draft recogniser from the original, in memory, in about a tenth of a second.

Its large matrix products run in 8-bit integers. It takes lower lines and knows fewer ideographs.
"""

from collections.abc import Sequence
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import NodeProto, helper, numpy_helper

_RUNTIME = "com.microsoft"
"""The domain of ONNX Runtime's own operators."""
_MIXER = ["Conv", "Add", "Div", "Erf", "Add", "Mul", "Mul", "Conv", "Add"]
"""Two pointwise convolutions around a GELU. These blocks take most of the network's time."""
FIRST_IDEOGRAPH = "\u2e80"
_IDEOGRAPHS = 1000
"""The commonest are kept, so that a draft shows when a line needs the whole alphabet."""
_MAX_WEIGHT = 64
"""Without VNNI, x86 adds two products with a byte in 16 bits, which larger weights overflow."""


def derive_draft(path: Path) -> bytes:
    """Return the draft recogniser's model, for lines of two thirds of the original's height."""
    model = onnx.load(path)
    graph, nodes = _Graph(model.graph), _without_identities(model.graph)
    [alphabet] = (entry for entry in model.metadata_props if entry.key == "character")
    alphabet.value = "\n".join(graph.trim(alphabet.value.splitlines()))
    index = 0
    while index < len(nodes):
        index += graph.rewrite(nodes[index : index + len(_MIXER)])
    graph.replace(model.graph)
    model.opset_import.append(helper.make_opsetid(_RUNTIME, 1))
    serialized: bytes = model.SerializeToString()
    return serialized


def _without_identities(graph: onnx.GraphProto) -> list[NodeProto]:
    sources, nodes = dict[str, str](), []
    for node in graph.node:
        node.input[:] = [sources.get(name, name) for name in node.input]
        if node.op_type == "Identity" and node.output[0] != graph.output[0].name:
            sources[node.output[0]] = node.input[0]
        else:
            nodes.append(node)
    return nodes


class _Graph:
    """The nodes and weights of the new graph."""

    def __init__(self, source: onnx.GraphProto) -> None:
        self._weights = {each.name: numpy_helper.to_array(each) for each in source.initializer}
        self._nodes: list[NodeProto] = []

    def trim(self, characters: list[str]) -> list[str]:
        """Drop the rarer ideographs from the output layer, and return the characters left."""
        is_kept = np.array([True, *(each < FIRST_IDEOGRAPH for each in characters), True])
        layer = {n: w for n, w in self._weights.items() if w.shape[-1:] == is_kept.shape}
        bias = min(layer.values(), key=np.size)
        is_kept[np.argsort(np.where(is_kept, np.inf, -bias))[:_IDEOGRAPHS]] = True
        self._weights |= {name: weights[..., is_kept] for name, weights in layer.items()}
        return list(compress(characters, is_kept[1:]))

    def rewrite(self, nodes: Sequence[NodeProto]) -> int:
        """Add the first of the nodes or the block that it begins, and return how many that took."""
        first, kinds = nodes[0], [node.op_type for node in nodes]
        if kinds == _MIXER:
            pixels = self._add("Transpose", [first.input[0]], perm=[0, 2, 3, 1])
            hidden = self._add("Gelu", [self._dense(pixels, *nodes[:2])], domain=_RUNTIME)
            self._add("Transpose", [self._dense(hidden, *nodes[-2:])], perm=[0, 3, 1, 2])
            self._nodes[-1].output[0] = nodes[-1].output[0]
            return len(_MIXER)
        if first.op_type == "AveragePool":  # It pools the three rows that are left of a line.
            first = helper.make_node(
                first.op_type, first.input, first.output, kernel_shape=[2, 2], strides=[2, 2]
            )
        self._nodes.append(first)
        return 1

    def replace(self, graph: onnx.GraphProto) -> None:
        used = {name for node in self._nodes for name in node.input}
        weights = [numpy_helper.from_array(w, n) for n, w in self._weights.items() if n in used]
        kind, shape = onnx.TensorProto.FLOAT, ("batch", 3, "rows", "columns")
        source = [helper.make_tensor_value_info(graph.input[0].name, kind, shape)]
        result = [helper.make_tensor_value_info(graph.output[0].name, kind, None)]
        graph.CopyFrom(helper.make_graph(self._nodes, graph.name, source, result, weights))

    def _dense(self, source: str, convolution: NodeProto, addition: NodeProto) -> str:
        matrix = self._weights[convolution.input[1]][:, :, 0, 0].T
        steps = np.abs(matrix).max(axis=0) / _MAX_WEIGHT + np.float32(1e-12)
        integers = self._constant(np.rint(matrix / steps).astype(np.int8))
        bias = self._constant(self._weights[addition.input[1]].ravel())
        inputs = [source, integers, self._constant(steps), "", bias]
        return self._add("DynamicQuantizeMatMul", inputs, domain=_RUNTIME)

    def _constant(self, value: NDArray[Any]) -> str:
        name = f"constant {len(self._weights)}"
        self._weights[name] = value
        return name

    def _add(self, kind: str, inputs: list[str], **attributes: Any) -> str:
        name = f"value {len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, inputs, [name], **attributes))
        return name
