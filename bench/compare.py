#!/usr/bin/env python3
"""Time Skipline and ONNX Runtime on the same files, one after the other.

    bench/compare.py --model DIR [--model DIR] [--line-model DIR] [--provider webgpu|cpu] [--count-only]

Folders are laid out like the published repositories. ONNX Runtime is used as each model's authors use it: the
detector's windows are padded to full length, and the line breaker takes a sentence, then a gap, at a time.

Needs: numpy onnx onnxruntime onnxruntime-ep-webgpu sympy.
"""

import argparse
import json
import math
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime as ort

DETECTOR = "detector_fp16.onnx"
# These cost no dispatch and move no bytes.
VIEWS = {"Constant", "Flatten", "Identity", "Reshape", "Shape", "Squeeze", "Unsqueeze"}


def open_session(path: Path, provider: str) -> ort.InferenceSession:
    options = ort.SessionOptions()
    if provider == "webgpu":
        import onnxruntime_ep_webgpu as webgpu

        if not any(device.ep_name == webgpu.get_ep_name() for device in ort.get_ep_devices()):
            ort.register_execution_provider_library("webgpu", webgpu.get_library_path())
        devices = [device for device in ort.get_ep_devices() if device.ep_name == webgpu.get_ep_name()]
        if not devices:
            raise SystemExit("ONNX Runtime finds no WebGPU device; try --provider cpu or --count-only")
        hardware = devices[0].device
        print(f"  ONNX Runtime on {hardware.vendor} {hardware.device_id:#x}", file=sys.stderr)
        options.add_provider_for_devices(devices[:1], {})
    return ort.InferenceSession(path, options)


def encode(session: ort.InferenceSession, tokens: int) -> np.ndarray:
    fixed = session.get_inputs()[0].shape[1]
    positions = np.arange(fixed if isinstance(fixed, int) else tokens)[None]
    feed = {"input_ids": positions % 64, "attention_mask": (positions < tokens).astype(np.int64)}
    return session.run(None, feed)[0]


def encode_all(session: ort.InferenceSession, head: ort.InferenceSession | None, lengths: list[int]) -> None:
    for tokens in lengths:
        hidden = encode(session, tokens)
        if head:
            for gap in range(1, tokens - 2):
                head.run(None, {"gathered_hidden": hidden[:, gap], "gap_feature": np.ones(1, np.float32)})


def median_ms(work: Callable[[], object]) -> float:
    """As `skipline bench` does it: up to nine runs, for about three seconds."""
    times: list[float] = []
    while len(times) < 9 and sum(times) < 3:
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return 1000 * statistics.median_low(times)


def count(path: Path) -> str:
    """One window of the graph as exported, before ONNX Runtime fuses or folds anything."""
    import onnx
    from onnxruntime.tools.symbolic_shape_infer import SymbolicShapeInference

    graph = SymbolicShapeInference.infer_shapes(onnx.load(path), auto_merge=True).graph
    tensors = {tensor.name: (list(tensor.dims), tensor.data_type) for tensor in graph.initializer}
    for value in [*graph.input, *graph.value_info, *graph.output]:
        kind = value.type.tensor_type
        tensors[value.name] = ([axis.dim_value for axis in kind.shape.dim], kind.elem_type)
    live, operators, flops, moved, unknown = {"input_ids"}, 0, 0, 0, 0
    for node in graph.node:
        if node.op_type == "Shape" or live.isdisjoint(node.input):
            continue
        live.update(node.output)
        is_idle_cast = node.op_type == "Cast" and tensors[node.input[0]][1] == tensors[node.output[0]][1]
        if node.op_type in VIEWS or is_idle_cast:
            continue
        operators += 1
        # These read only as much as they write.
        read = node.output if node.op_type in ("Gather", "Slice") else node.input
        touched = [tensors[name] for name in (*read, *node.output) if name in tensors]
        unknown += any(0 in shape for shape, _ in touched)
        moved += sum(math.prod(shape) * onnx.helper.tensor_dtype_to_np_dtype(kind).itemsize for shape, kind in touched)
        if node.op_type == "MatMul":
            flops += 2 * math.prod(tensors[node.output[0]][0]) * tensors[node.input[0]][0][-1]
    caveat = f" ({unknown} operators of unknown size are left out)" if unknown else ""
    return f"{operators} operators, {flops / 1e9:.0f} GFLOP, {moved / 1e9:.1f} GB moved{caveat}"


def bench(args: argparse.Namespace, *options: str) -> dict[str, Any]:
    device = "gpu" if args.provider == "webgpu" else "cpu"
    command = [args.skipline, "bench", "--format=json", f"--device={device}", f"--minutes={args.minutes}", *options]
    report = json.loads(subprocess.run([*command, "--shapes"], check=True, stdout=subprocess.PIPE).stdout)
    print(f"  on {report['adapter'] or 'the CPU'}" + (": software, so no GPU's speed" if report["software"] else ""))
    return report


def row(name: str, ours: float, theirs: float) -> None:
    print(f"  {name:<34} Skipline {ours:9.1f} ms   ONNX Runtime {theirs:9.1f} ms   {theirs / ours:5.1f}x", flush=True)


def compare_detector(args: argparse.Namespace, folder: Path) -> None:
    report = bench(args, f"--model={folder}", "--line-model=builtin")
    session = open_session(folder / DETECTOR, args.provider)
    # ONNX Runtime plans its memory on the first run and allocates it on the second.
    encode_all(session, None, [3, 3])
    for work in report["encoders"][0]["work"]:
        row(work["name"], work["ms"], median_ms(partial(encode_all, session, None, work["lengths"])))
    del session
    # Python's own start is left out of the peer's time; reading and tokenizing are left in ours.
    cold = [sys.executable, __file__, "--provider", args.provider, "--cold", str(folder)]
    video = report["videos"][0]
    row(f"process start, {video['minutes']}-minute video", video["ms"], float(subprocess.check_output(cold)))


def compare_line_breaker(args: argparse.Namespace, folder: Path) -> None:
    encoder_alone, whole = bench(args, "--model=builtin", f"--line-model={folder}")["encoders"][1]["work"]
    session = open_session(folder / "onnx/encoder.onnx", args.provider)
    encode(session, 3)
    # The head is too small to gain from a GPU.
    for work, head in ((encoder_alone, None), (whole, open_session(folder / "onnx/head.onnx", "cpu"))):
        row(work["name"], work["ms"], median_ms(partial(encode_all, session, head, work["lengths"])))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", type=Path, action="append", default=[], metavar="DIR")
    parser.add_argument("--line-model", type=Path, metavar="DIR")
    parser.add_argument("--provider", choices=["webgpu", "cpu"], default="webgpu")
    parser.add_argument("--minutes", default="3,20", help="the videos' lengths; the first should fit one window")
    parser.add_argument("--count-only", action="store_true", help="count the detector's graph and time nothing")
    parser.add_argument("--skipline", default="skipline", metavar="PATH")
    parser.add_argument("--cold", type=Path, help=argparse.SUPPRESS)
    args = parser.parse_args()
    ort.set_default_logger_severity(3)
    if args.cold:
        began = time.perf_counter()
        encode(open_session(args.cold / DETECTOR, args.provider), 700)
        print(1000 * (time.perf_counter() - began))
    for folder in args.model:
        print(folder, flush=True)
        if args.count_only:
            print(f"  one window of the graph: {count(folder / DETECTOR)}")
        else:
            compare_detector(args, folder)
    if args.line_model and not args.count_only:
        print(args.line_model)
        compare_line_breaker(args, args.line_model)


if __name__ == "__main__":
    main()
