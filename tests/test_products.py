import pytest
import torch
from transformers.pytorch_utils import Conv1D

from pronoun_studio.models.devices import CPU
from pronoun_studio.models.pretrained import lay_out, quick_products


def network():
    torch.manual_seed(1)
    return torch.nn.Sequential(torch.nn.Linear(8, 6), Conv1D(5, 6), torch.nn.Linear(5, 4, False))


@pytest.mark.parametrize("shape", [(8,), (3, 8), (2, 3, 8), (2, 1, 3, 8)])
@torch.no_grad()
def test_the_products_are_torchs_own(shape):
    layers = network()
    rows = torch.randn(*shape[:-1], 16)[..., ::2]
    expected = layers(rows)
    lay_out(layers)
    with quick_products(CPU):
        torch.testing.assert_close(layers(rows), expected)
        torch.testing.assert_close(layers.double()(rows.double()).float(), expected)


def test_training_keeps_its_gradients():
    layers = network()
    with quick_products(CPU):
        layers(torch.ones(2, 8)).sum().backward()
    assert layers[0].weight.grad.any()
