"""Write the average of some checkpoints as a model folder in the published layout."""

import argparse
import io
import json
from pathlib import Path

import numpy as np
import onnx
import student
import torch
from corpus import LABELS
from onnx import helper, numpy_helper
from vocabulary import PAUSES, wordpiece

INPUTS = ["input_ids", "attention_mask"]
# How the host runs the model and reads its output; docs/models.md describes each key.
SETTINGS = {
    "max_len": student.WINDOW,
    "stride_frac": 0.75,
    "threshold": 0.985,
    "threshold_hi": 0.985,
    "threshold_lo": 0.3,
    "confident_score": 0.93,
    "centre_weighted": True,
    "edge_cost": 4,
}


class Logits(torch.nn.Module):
    def __init__(self, model: torch.nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> torch.Tensor:
        return self.model(input_ids=input_ids, attention_mask=attention_mask).logits


def trace(model: torch.nn.Module) -> onnx.ModelProto:
    ids = torch.arange(32).reshape(2, 16)
    file = io.BytesIO()
    torch.onnx.export(
        Logits(model).eval(),
        (ids, (ids < 29).long()),
        file,
        input_names=INPUTS,
        output_names=["logits"],
        dynamic_axes={name: {0: "batch", 1: "sequence"} for name in [*INPUTS, "logits"]},
        opset_version=17,
        dynamo=False,
    )
    return onnx.load_from_string(file.getvalue())


def store_weights_as_bytes(graph: onnx.GraphProto) -> None:
    """A matrix is stored as bytes and a scale for each line across its shorter side. It is computed with in f32."""
    for weight in list(graph.initializer):
        name, values = weight.name, numpy_helper.to_array(weight)
        if values.ndim != 2 or min(values.shape) <= len(LABELS):
            continue
        scales = np.abs(values).max(int(np.argmin(values.shape)), keepdims=True) / 127
        weight.CopyFrom(numpy_helper.from_array(np.round(values / scales).astype(np.int8), f"{name}.bytes"))
        graph.initializer.append(numpy_helper.from_array(scales, f"{name}.scales"))
        graph.node.insert(0, helper.make_node("Mul", [f"{name}.steps", f"{name}.scales"], [name]))
        graph.node.insert(0, helper.make_node("Cast", [f"{name}.bytes"], [f"{name}.steps"], to=onnx.TensorProto.FLOAT))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoints", type=Path, nargs="+")
    parser.add_argument("folder", type=Path)
    args = parser.parse_args()

    saved = [torch.load(file, map_location="cpu") for file in args.checkpoints]
    pieces, weights = saved[0]["pieces"], [checkpoint["weights"] for checkpoint in saved]
    model = student.build(pieces)
    model.load_state_dict({name: sum(of[name] for of in weights) / len(weights) for name in weights[0]})
    exported = trace(model)
    store_weights_as_bytes(exported.graph)
    onnx.checker.check_model(exported)

    rows = {piece: row for row, piece in enumerate(pieces)}
    meta = {
        "tokenizer": student.PRETRAINED,
        "labels": LABELS,
        "params": sum(parameter.numel() for parameter in model.parameters()),
        "cls_token_id": rows["[CLS]"],
        "sep_token_id": rows["[SEP]"],
        "pad_token_id": rows["[PAD]"],
        **SETTINGS,
        "pause_tokens": [{"after_ms": after_ms, "id": rows[piece]} for piece, after_ms in PAUSES.items()],
        "keep": list(rows.values()),
    }
    (args.folder / "tokenizer").mkdir(parents=True, exist_ok=True)
    onnx.save(exported, args.folder / "detector_fp16.onnx")
    (args.folder / "detector_meta.json").write_text(json.dumps(meta, separators=(",", ":")) + "\n")
    wordpiece(pieces).save(str(args.folder / "tokenizer/tokenizer.json"), pretty=False)


if __name__ == "__main__":
    main()
