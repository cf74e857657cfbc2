import pytest
import torch


@pytest.fixture(params=[(3, 24, 24), (1, 24, 24), (3, 20, 31)], ids=["colour", "one-channel", "oblong"])
def images(request):
    return torch.rand(12, *request.param, generator=torch.Generator().manual_seed(0))


@pytest.fixture
def generator():
    return torch.Generator().manual_seed(1)
