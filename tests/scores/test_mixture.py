import numpy as np
import pytest

from confoundry.scores import mixture
from confoundry.scores.hidden import Blanket, HiddenScore
from confoundry.scores.mixture import MAX_HIDDEN_STATES, fit_mixture, lay_out, random_posterior
from tests.methods.worlds import LATENT_CLASS, columns_of, draw
from tests.scores.naive import dirichlet, family_counts

SHAPES = [(1, 2), (3, 4), (2, 3)]


def plain_em_step(weights, tables, contexts, posterior):
    """The joint probability of each row and hidden state, after one maximisation."""

    def probabilities(cells, n_rows, width):
        counts = np.full((n_rows * width, posterior.shape[1]), mixture._SMOOTHING)
        np.add.at(counts, cells, weights[:, None] * posterior)
        return counts.reshape(n_rows, width, -1)

    priors = probabilities(contexts, contexts.max() + 1, 1)[:, 0]
    joint = (priors / priors.sum(axis=1, keepdims=True))[contexts]
    for cells, n_rows, width in tables:
        counts = probabilities(cells, n_rows, width)
        joint *= (counts / counts.sum(axis=1, keepdims=True)).reshape(n_rows * width, -1)[cells]
    return joint


@pytest.mark.parametrize("n_contexts", [1, 3])
@pytest.mark.parametrize("n_states", [2, 3, MAX_HIDDEN_STATES])
def test_em_equals_a_numpy_twin(n_states, n_contexts):
    rng, n_steps = np.random.default_rng(n_states), 3 * mixture._CHECK_EVERY
    weights, contexts = rng.integers(1, 50, 70).astype(float), rng.integers(n_contexts, size=70)
    tables = [(rng.integers(rows * width, size=70), rows, width) for rows, width in SHAPES]
    factors = lay_out(weights, tables, contexts)
    start = random_posterior(factors, n_states, 5)
    posterior = start[:, :n_states].copy()
    np.testing.assert_allclose(posterior.sum(axis=1), 1)
    for _ in range(n_steps):
        joint = plain_em_step(weights, tables, contexts, posterior)
        posterior = joint / joint.sum(axis=1, keepdims=True)

    fit = fit_mixture(factors, start, n_states, n_steps, -np.inf)
    assert fit.likelihood == pytest.approx(weights @ np.log(joint.sum(axis=1)))
    np.testing.assert_allclose(fit.posterior[:, :n_states], posterior, atol=1e-9)
    assert not fit.posterior[:, n_states:].any()
    np.testing.assert_allclose(fit.context_counts.sum(axis=0), weights @ posterior)


def test_the_marginal_score_peaks_at_the_true_number_of_states():
    columns = columns_of(draw(LATENT_CLASS, 3000))
    children = range(columns.n_variables)
    score = HiddenScore(columns, Blanket((), dict.fromkeys(children, ())))
    one, two, three = (score.fit(n_states, 0).score for n_states in (1, 2, 3))
    assert one == pytest.approx(sum(dirichlet(family_counts(columns, v, ())) for v in children))
    assert one < two > three
