"""Trains the default detector."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax
from torch import Tensor

from pronoun_studio.domain.it_labels import IT_LABELS
from pronoun_studio.domain.suggestions import Floats
from pronoun_studio.models import maxent
from pronoun_studio.models.it.network import SIZE, ItNetwork

PENALTY = 0.5


@torch.no_grad()
def fit_network(around: Tensor, labels: Sequence[str], groups: Sequence[str]) -> ItNetwork:
    """Principal components, maximum entropy on those, and a temperature from held-out folds."""
    network = ItNetwork(*around.shape[2:]).eval()
    words = around.flatten(0, 1)
    network.standardise.fit([words[~words[:, 0, 0].isnan()]])
    pooled = network.pool(around)
    centre = pooled.mean(0)
    length = (pooled - centre).norm(dim=1).mean()
    with torch.random.fork_rng():
        torch.manual_seed(1)
        axes = torch.pca_lowrank(pooled, min(SIZE, *pooled.shape), niter=6)[2].T / length
    network.project.weight.zero_()[: len(axes)] = axes
    network.project.bias.copy_(-network.project.weight @ centre)

    vectors = network.project(pooled).double().numpy()
    answers = np.array(list(map(IT_LABELS.index, labels)))
    weights = maxent.fit(vectors, answers, len(IT_LABELS), PENALTY)
    held_out = maxent.held_out(vectors, answers, len(IT_LABELS), PENALTY, groups)
    weights *= _sharpness(held_out, answers)
    network.classes.weight.copy_(torch.from_numpy(weights[:-1].T))
    network.classes.bias.copy_(torch.from_numpy(weights[-1]))
    return network


def _sharpness(chances: Floats, answers: maxent.Answers) -> float:
    """The factor on the scores under which the answers are least surprising."""

    def surprise(factor: float) -> float:
        return float(-log_softmax(np.log(chances) * factor, 1)[range(len(answers)), answers].sum())

    return float(minimize_scalar(surprise, bounds=(0.25, 4), method="bounded").x)
