"""Tiny untrained image models, saved as the hub's are."""

import json

import torch

LAYERS = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "patch_size": 8}
SIZES = {
    "dinov2": LAYERS,
    "vit": LAYERS | {"image_size": 32, "intermediate_size": 16},
    "mobilevit": {"hidden_sizes": [8, 8, 8], "neck_hidden_sizes": [8] * 7},
    "efficientnet": {"width_coefficient": 0.1, "depth_coefficient": 0.1, "hidden_dim": 128},
}


def save_backbone(folder, kind, preparation=None, **sizes):
    from transformers import AutoConfig, AutoModel

    torch.manual_seed(0)
    config = AutoConfig.for_model(kind, **SIZES[kind], **sizes)
    AutoModel.from_config(config).save_pretrained(folder)
    (folder / "preprocessor_config.json").write_text(json.dumps(preparation or {}))
    return folder
