"""The built-in network in ONNX Runtime and in oneDNN, in 8 bits. Both round a little otherwise."""

import ctypes
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from model_file import FRACTION, IntegerLayer, read_model
from onnx import TensorProto, helper, numpy_helper

WEIGHTS = Path(__file__).parents[2] / "codelets/network/nuclei.safetensors"


def scales_and_biases(layer: IntegerLayer) -> tuple[np.ndarray, np.ndarray]:
    """For a result of (sum + bias) * scale, rounded to the nearest."""
    scales = layer.multiplier / FRACTION
    return scales, (layer.offset / FRACTION - 0.5) / scales


def in_onnx_runtime(layers: list[IntegerLayer], rgb: np.ndarray) -> Callable[[], Any]:
    nodes: list[Any] = []
    constants = {"one": np.float32(1), "zero": np.uint8(0), "middle": np.uint8(128)}

    def node(kind: str, *inputs: Any, **attributes: Any) -> str:
        result = f"n{len(nodes)}"
        names = [
            each if isinstance(each, str) else f"{result}.{n}" for n, each in enumerate(inputs)
        ]
        constants.update({k: v for k, v in zip(names, inputs, strict=True) if v is not k})
        nodes.append(helper.make_node(kind, names, [result], **attributes))
        return result

    images = {"input": node("Transpose", "rgb", perm=[0, 3, 1, 2])}
    for layer in layers:
        entry, (scales, biases) = layer.entry, scales_and_biases(layer)
        stride, weights = int(entry["stride"]), layer.weight.transpose(0, 3, 1, 2)
        # What is added to another image may be negative.
        zero = "middle" if "add" in entry else "zero"
        source = images[str(entry["input"])], "one", "zero"
        filters = weights, scales.astype(np.float32), np.int8(0)
        shape = {"strides": [stride] * 2, "pads": [(weights.shape[2] - stride) // 2] * 4}
        image = node(
            "QLinearConv", *source, *filters, "one", zero, biases.round().astype(np.int32), **shape
        )
        if entry["upsample"] == 2:
            # As a transposition of whole pixels, which is faster than its DepthToSpace.
            image = node("Transpose", image, perm=[0, 2, 3, 1])
            image = node("Reshape", image, np.array([0, 0, 0, 2, -1]))
            image = node("Transpose", image, perm=[0, 1, 3, 2, 4])
            rows = len(rgb) // scale_of(layer, layers)
            image = node("Reshape", image, np.array([1, rows, rows, -1]))
            image = node("Transpose", image, perm=[0, 3, 1, 2])
        if "add" in entry:
            other = images[str(entry["add"])], "one", "zero"
            image = node(
                "QLinearAdd", image, "one", zero, *other, "one", "zero", domain="com.microsoft"
            )
        images[str(entry["name"])] = image = node("Clip", image, "zero", np.uint8(entry["ceiling"]))
    graph = helper.make_graph(
        nodes,
        "nuclei",
        [helper.make_tensor_value_info("rgb", TensorProto.UINT8, [1, *rgb.shape])],
        [
            helper.make_tensor_value_info(
                node("Transpose", image, perm=[0, 2, 3, 1]), TensorProto.UINT8, None
            )
        ],
        [numpy_helper.from_array(np.array(value), name) for name, value in constants.items()],
    )
    versions = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    model = helper.make_model(graph, opset_imports=versions, ir_version=8)
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    return lambda: session.run(None, {"rgb": rgb[None]})[0][0]


def scale_of(layer: IntegerLayer, layers: list[IntegerLayer]) -> int:
    before = [each for each in layers if each.entry["name"] == layer.entry["input"]]
    scale = scale_of(before[0], layers) if before else 1
    return scale * int(layer.entry["stride"]) // int(layer.entry["upsample"])


class Layer(ctypes.Structure):
    _fields_ = (
        *(
            (name, ctypes.c_int)
            for name in ("input", "added", "filters", "side", "stride", "upsample", "ceiling")
        ),
        *((name, ctypes.c_void_p) for name in ("weights", "scales", "biases")),
    )


def in_onednn(layers: list[IntegerLayer], rgb: np.ndarray, module: Path) -> Callable[[], Any]:
    os.environ["OMP_NUM_THREADS"] = "1"
    library = ctypes.CDLL(str(module))
    library.new_network.restype = ctypes.c_void_p
    library.run_network.restype = ctypes.POINTER(ctypes.c_uint8)
    network = ctypes.c_void_p(library.new_network(ctypes.c_void_p(rgb.ctypes.data), *rgb.shape[:2]))
    numbers: dict[object, int] = {"input": 0, None: -1}
    kept = []
    for layer in layers:
        entry, weights, (scales, biases) = layer.entry, layer.weight, scales_and_biases(layer)
        arrays = np.ascontiguousarray(weights), np.float32(scales), np.float32(biases)
        kept.append(arrays)
        sources = numbers[entry["input"]], numbers[entry.get("add")]
        rules = entry["stride"], entry["upsample"], entry["ceiling"]
        described = Layer(*sources, *weights.shape[:2], *rules, *(a.ctypes.data for a in arrays))
        library.add_layer(network, ctypes.byref(described))
        numbers[entry["name"]] = len(kept)

    def run(_kept: object = kept) -> np.ndarray:
        return np.ctypeslib.as_array(library.run_network(network), (*rgb.shape[:2], 4))

    return run


def network(build: Path, images: dict[str, np.ndarray]) -> dict[str, Callable[[], Any]]:
    """They take the image whole, without halos. On a larger one, both are far slower."""
    layers, _ = read_model(WEIGHTS)
    return {
        "ONNX Runtime": in_onnx_runtime(layers, images["corner"]),
        "oneDNN": in_onednn(layers, images["corner"], build / "lib/libtilewave_onednn_network.so"),
    }
