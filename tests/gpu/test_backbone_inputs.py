"""A backbone gets the pixels that its own image processor would give it."""

import pytest
import torch
from tiny_backbones import save_backbone

from scaffold.support.core.errors import InputError
from scaffold.support.photos import Backbone

MEAN, STD = torch.tensor([0.4, 0.5, 0.6]).view(3, 1, 1), torch.tensor([0.2, 0.3, 0.4]).view(3, 1, 1)
GIVEN = {"image_mean": MEAN.flatten().tolist(), "image_std": STD.flatten().tolist()}
OFFSET = {"rescale_factor": 1 / 127.5, "rescale_offset": True, "include_top": False}


@pytest.mark.parametrize(
    ("kind", "preparation", "expected"),
    [
        ("vit", GIVEN, lambda x: (x / 255 - MEAN) / STD),
        ("vit", GIVEN | {"do_normalize": False, "do_rescale": False}, lambda x: x),
        ("mobilevit", {}, lambda x: x.flip(1) / 255),
        ("efficientnet", GIVEN, lambda x: (x / 255 - MEAN) / STD / STD),
        ("efficientnet", GIVEN | OFFSET, lambda x: (x / 127.5 - 1 - MEAN) / STD),
    ],
)
def test_pixels_are_scaled_as_the_model_learned_them(tmp_path, kind, preparation, expected):
    backbone, given = Backbone(str(save_backbone(tmp_path, kind, preparation)), 32), []
    backbone.network.register_forward_pre_hook(
        lambda network, args, kwargs: given.append(kwargs["pixel_values"]), with_kwargs=True
    )
    photos = 255 * torch.rand(2, 3, 32, 32)
    backbone(photos)
    torch.testing.assert_close(given, [expected(photos)], atol=1e-4, rtol=1e-4)


def test_a_processor_that_does_more_than_scale_is_refused(tmp_path):
    palette = {"image_processor_type": "ImageGPTImageProcessor", "clusters": [[0, 0, 0], [1, 1, 1]]}
    with pytest.raises(InputError, match="does more to a pixel than scale"):
        Backbone(str(save_backbone(tmp_path, "vit", palette)), 32)
