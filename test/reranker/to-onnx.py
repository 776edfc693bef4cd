"""Downloads the default reranker's original from its publisher, and writes it as 8-bit ONNX to the folder named by the argument.

reference.json gets PyTorch's scores for a few pairs, which the test compares with Webhound's.
"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from transformers import AutoModelForSequenceClassification, AutoTokenizer

MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"
INPUTS = ["input_ids", "attention_mask", "token_type_ids"]
QUERY = "How do I limit the size of uploads in nginx?"
PASSAGES = [
    "In nginx, `client_max_body_size 10m;` limits the size of uploads. A larger request gets HTTP 413.",
    "nginx has one master process and several worker processes.",
    "Crème brûlée is baked in a water bath. 焦糖布丁",
    "To limit uploads, set the largest size of a request's body. " + "Reload the server after a change. " * 100,
]

folder = Path(sys.argv[1])
(folder / "onnx").mkdir(parents=True, exist_ok=True)
tokenizer = AutoTokenizer.from_pretrained(MODEL)
tokenizer.save_pretrained(folder)
model = AutoModelForSequenceClassification.from_pretrained(MODEL, attn_implementation="eager").eval()


def encode(passage):
    return dict(tokenizer(QUERY, passage, truncation="only_second", max_length=320, return_tensors="pt"))


with torch.no_grad():
    scores = [model(**encode(passage)).logits.item() for passage in PASSAGES]
(folder / "reference.json").write_text(json.dumps({"query": QUERY, "passages": PASSAGES, "scores": scores}))

with TemporaryDirectory() as scratch:
    full_size = Path(scratch) / "model.onnx"
    example = encode(PASSAGES[0])
    torch.onnx.export(
        model,
        tuple(example[name] for name in INPUTS),
        full_size,
        input_names=INPUTS,
        output_names=["logits"],
        dynamic_axes={name: {0: "batch", 1: "tokens"} for name in INPUTS},
        opset_version=17,
        dynamo=False,
    )
    # With the full range of 8 bits, sums overflow on x86 processors that lack VNNI.
    quantize_dynamic(
        full_size, folder / "onnx/model_quantized.onnx", weight_type=QuantType.QInt8, per_channel=True, reduce_range=True
    )
