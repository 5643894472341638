import numpy as np

from confoundry.simulate.mechanisms import logistic
from confoundry.simulate.spec import ModelSpec

TABLE = np.array([[1.0, 0.0, 0.0], [0.2, 0.3, 0.5]])


def tilt(**settings):
    spec = ModelSpec("any", "logistic", states=4, **settings)
    return logistic(TABLE, spec, np.random.default_rng(0))


def test_logistic_shifts_the_log_odds_of_every_row_alike():
    tilted = tilt()
    assert tilted.shape == (2, 4, 3) and (tilted > 0).all()
    assert np.allclose(tilted.sum(axis=-1), 1)
    log_weights = np.log(tilted / (0.9 * TABLE + 0.1 / 3)[:, None])
    shifts = log_weights[..., 1:] - log_weights[..., :1]
    assert np.allclose(shifts[0], shifts[1])
    assert not np.allclose(shifts[0, 0], shifts[0, 1])


def test_logistic_without_tilt_or_smoothing_keeps_the_table():
    assert np.allclose(tilt(logistic_scale=0, logistic_smoothing=0), TABLE[:, None])
