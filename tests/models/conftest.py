import pytest
import torch

from sda_lab.core.experiments import ensembles
from sda_lab.core.training import pretrained
from tests.files import tinted_files, write_folder


@pytest.fixture
def images(tmp_path):
    return write_folder(tmp_path / "tinted", tinted_files(side=40))


@pytest.fixture(scope="package")
def folders(tmp_path_factory):
    """Tiny models with random weights, saved by the libraries' own functions."""
    import timm
    import transformers

    root = tmp_path_factory.mktemp("backbones")
    torch.manual_seed(0)
    for name in ("test_resnet", "test_vit"):
        timm.models._hub.save_for_hf(timm.create_model(name), root / name, safe_serialization=True)
    tiny = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    # With the usual small first weights, the class token would be the same for every image.
    transformers.Dinov2Model(transformers.Dinov2Config(**tiny, initializer_range=0.1)).save_pretrained(
        root / "dinov2"
    )
    transformers.ViTModel(transformers.ViTConfig(**tiny, intermediate_size=32)).save_pretrained(root / "vit")
    stages = {"embedding_size": 8, "hidden_sizes": [16, 32], "depths": [1, 1]}
    transformers.ResNetModel(transformers.ResNetConfig(**stages)).save_pretrained(root / "resnet")
    return root


@pytest.fixture
def tiny_ensemble(folders, monkeypatch):
    """The default ensemble, with tiny backbones in place of those that it would download."""
    early, late = (pretrained.find(str(folders / name)) for name in ("test_resnet", "dinov2"))
    monkeypatch.setattr(ensembles, "EARLY_LAYERS", early.but(stages=3))
    monkeypatch.setattr(ensembles, "LATE_LAYERS", late.but(with_patches=True))
    monkeypatch.setattr(ensembles, "FROZEN_SIDE", 42)
