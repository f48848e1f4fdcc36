"""usage: convert.py FOLDER FILE. Writes a SmolLM model's bfloat16 safetensors as a Q4_0 file for llama.cpp."""

import json
import sys
from pathlib import Path
from typing import Any

import gguf
from gguf import GGMLQuantizationType as Precision
from gguf.utility import LocalTensor, SafetensorsLocal

# By `model_type`: llama.cpp's names for the architecture, and for how text is split before it is tokenised.
FAMILIES = {"llama": (gguf.MODEL_ARCH.LLAMA, "smollm"), "smollm3": (gguf.MODEL_ARCH.SMOLLM3, "llama-bpe")}


def add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def add_tokenizer(writer: gguf.GGUFWriter, folder: Path, splitter: str) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    tokens = {number: (text, gguf.TokenType.NORMAL) for text, number in tokenizer["model"]["vocab"].items()}
    for added in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        tokens[added["id"]] = (added["content"], kind)
    texts, kinds = zip(*(tokens[number] for number in range(len(tokens))), strict=True)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(splitter)
    writer.add_token_list(texts)
    writer.add_token_types(kinds)
    specials = gguf.SpecialVocab(folder, load_merges=True)
    # The chat templates write the whole prompt.
    specials.add_special_token["bos"] = False
    specials.add_to_gguf(writer)


def add_tensor(writer: gguf.GGUFWriter, name: str, tensor: LocalTensor, config: dict[str, Any]) -> None:
    values = gguf.dequantize(tensor.mmap_bytes().reshape(*tensor.shape[:-1], -1), Precision.BF16)
    if name.endswith(("attn_q", "attn_k")):
        heads = config["num_attention_heads" if name.endswith("attn_q") else "num_key_value_heads"]
        # The source rotates each row of a head with the one half a head away, and llama.cpp with its neighbour.
        values = values.reshape(heads, 2, -1, values.shape[-1]).swapaxes(1, 2).reshape(values.shape)
    # The embeddings are also the output layer, where four bits lose too much.
    precision = Precision.F32 if values.ndim == 1 else Precision.Q8_0 if name == "token_embd" else Precision.Q4_0
    writer.add_tensor(f"{name}.weight", gguf.quantize(values, precision), raw_dtype=precision)


def convert(folder: Path, file: Path) -> None:
    config = json.loads((folder / "config.json").read_bytes())
    architecture, splitter = FAMILIES[config["model_type"]]
    names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
    writer = gguf.GGUFWriter(file, gguf.MODEL_ARCH_NAMES[architecture])
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q4_0)
    add_shape(writer, config)
    add_tokenizer(writer, folder, splitter)
    for part in sorted(folder.glob("*.safetensors")):
        for name, tensor in SafetensorsLocal(part).tensors.items():
            add_tensor(writer, names[name.removesuffix(".weight")], tensor, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    convert(*map(Path, sys.argv[1:]))
