"""Write the tiny ONNX encoders in `fixtures/`, one for each way of exporting.

Needs: torch transformers onnx onnxscript onnxruntime. Downloads nothing.
"""

import warnings
from pathlib import Path

import onnx
import onnxruntime as ort
import torch
import transformers as hf
from onnxruntime.transformers.float16 import convert_float_to_float16
from onnxruntime.transformers.fusion_options import FusionOptions
from onnxruntime.transformers.optimizer import optimize_model

FOLDER = Path(__file__).parent / "fixtures"
# The tests assume these.
VOCABULARY, WINDOW = 64, 72
SIZES = dict(vocab_size=VOCABULARY, hidden_size=64, intermediate_size=32, num_attention_heads=2, pad_token_id=0)
INPUTS = ["input_ids", "attention_mask"]


class TokenRows(torch.nn.Module):
    def __init__(self, model):
        super().__init__()
        self.model = model

    def forward(self, input_ids, attention_mask):
        return self.model(input_ids=input_ids, attention_mask=attention_mask)[0]


class CappedLogits(TokenRows):
    """Looks like a known encoder to the importer, and is not: only the proof can tell."""

    def __init__(self, model):
        super().__init__(model)
        model.head.act.register_forward_hook(lambda _module, _input, output: output.clamp(max=0.3))


def modern_bert(attention, activation="gelu"):
    special = dict(bos_token_id=1, eos_token_id=2, cls_token_id=1, sep_token_id=2)
    config = hf.ModernBertConfig(
        **SIZES, **special, num_hidden_layers=2, local_attention=16, num_labels=5, hidden_activation=activation
    )
    config._attn_implementation = attention
    return hf.ModernBertForTokenClassification(config)


def albert(attention, activation):
    config = hf.AlbertConfig(
        **SIZES, embedding_size=32, num_hidden_layers=3, max_position_embeddings=160, hidden_act=activation
    )
    config._attn_implementation = attention
    return hf.AlbertModel(config, add_pooling_layer=False)


def bert():
    config = hf.BertConfig(**SIZES, num_hidden_layers=1, max_position_embeddings=WINDOW, num_labels=5)
    return hf.BertForTokenClassification(config)


def export(name, module, opset, *, fixed=False, half=False):
    """Opsets from 18 on go through PyTorch's newer exporter."""
    torch.manual_seed(0)
    # Wider than the default initialisation, which would hide a swapped weight or a wrong mask.
    for label, parameter in module.named_parameters():
        is_scale = parameter.ndim == 1 and label.endswith("weight")
        parameter.data.normal_(float(is_scale), 0.15)
    ids = torch.randint(VOCABULARY, (1, WINDOW) if fixed else (2, 20))
    mask = torch.ones_like(ids)
    mask[:, -2:] = 0
    axes = None if fixed else {label: {0: "batch", 1: "tokens"} for label in INPUTS}
    path = FOLDER / f"{name}.onnx"
    options = dict(opset_version=opset, dynamo=opset >= 18, external_data=False, dynamic_axes=axes)
    torch.onnx.export(module.eval(), (ids, mask), path, input_names=INPUTS, output_names=["rows"], **options)
    model = onnx.load(path)
    save(convert_float_to_float16(model, keep_io_types=True) if half else model, path)
    return path


def fold_constants(path):
    """Masks and RoPE tables become stored tensors."""
    options = ort.SessionOptions()
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(path)
    ort.InferenceSession(path.read_bytes(), options)
    save(onnx.load(path), path)


def fuse(path):
    """Residual sums, biases and GELU become ONNX Runtime's own operators."""
    options = FusionOptions("bert")
    options.enable_attention = options.enable_embed_layer_norm = False
    save(optimize_model(str(path), "bert", opt_level=0, optimization_options=options).model, path)


def save(model, path):
    """Without any name that an importer could lean on, or a stack trace with this machine's paths."""
    graph, names = model.graph, {name: name for name in [*INPUTS, "rows", ""]}
    for node in graph.node:
        for field in ("name", "doc_string", "metadata_props"):
            node.ClearField(field)
        for values in (node.input, node.output):
            values[:] = [names.setdefault(value, str(len(names))) for value in values]
    for tensor in graph.initializer:
        tensor.name = names.setdefault(tensor.name, str(len(names)))
    for part in (graph, *graph.initializer, *graph.input, *graph.output):
        part.ClearField("metadata_props")
    graph.ClearField("value_info")
    onnx.save(model, path)


def export_head():
    class Head(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.linear = torch.nn.Linear(SIZES["hidden_size"], 1)

        def forward(self, hidden, budget):
            return 3 * self.linear(hidden)[:, 0] + 3 - 6 * budget

    names = ["gathered_hidden", "gap_feature"]
    axes = {name: {0: "batch"} for name in names}
    sample = (torch.zeros(2, SIZES["hidden_size"]), torch.zeros(2))
    torch.onnx.export(Head(), sample, FOLDER / "head.onnx", input_names=names, dynamic_axes=axes, dynamo=False)


def main():
    warnings.filterwarnings("ignore")
    export("modernbert-eager-17", TokenRows(modern_bert("eager")), 17, fixed=True, half=True)
    export("modernbert-sdpa-14", TokenRows(modern_bert("sdpa")), 14, fixed=True, half=True)
    export("modernbert-sdpa-20", TokenRows(modern_bert("sdpa")), 20, fixed=True, half=True)
    export("modernbert-dynamic", TokenRows(modern_bert("eager")), 17)
    fold_constants(export("modernbert-folded", TokenRows(modern_bert("eager")), 17, fixed=True))
    export("albert-eager-17-relu", TokenRows(albert("eager", "relu")), 17)
    export("albert-sdpa-14-tanh", TokenRows(albert("sdpa", "gelu_new")), 14)
    export("albert-sdpa-18-gelu", TokenRows(albert("sdpa", "gelu")), 18)
    fuse(export("modernbert-fused", TokenRows(modern_bert("eager")), 17, fixed=True))
    fuse(export("albert-fused", TokenRows(albert("eager", "gelu_new")), 17))
    export("bert", TokenRows(bert()), 17)
    export("unknown-activation", TokenRows(modern_bert("eager", "silu")), 17, fixed=True, half=True)
    export("misleading", CappedLogits(modern_bert("eager")), 17, fixed=True, half=True)
    export_head()


if __name__ == "__main__":
    main()
