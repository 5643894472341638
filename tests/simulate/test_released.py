"""Stored runs are found again by these digests, so the models of release 0.1.0 must not change."""

from hashlib import sha256

import pytest

from confoundry.simulate.dataset import simulate
from confoundry.simulate.sampling import sample

RELEASED = {
    "3446753993497611 388ca43aab85 07fe21ee2148": {"network": "child"},
    "274696b959626874 ae8e25975992 e306aa2313ca": {"network": "asia", "latents": 0},
    "a8a6b68f34589e6c 1100bf821ef2 92fa127dfaf1": {"network": "alarm", "mechanism": "hide"},
    "89e7a667d98ea9a1 754b83349750 b76ffb7a61d2": {
        "network": "child",
        "latents": 3,
        "restricted": False,
    },
    "f8ca4a1069cad539 a1543be7736e b746e86952ec": {
        "network": "alarm",
        "mechanism": "mixture",
        "latents": 3,
        "states": 3,
        "repeat": 2,
    },
    "c73f209ae49c2c01 dc7a79cb556a ca736b66e231": {
        "network": "insurance",
        "mechanism": "logistic",
        "latents": 3,
        "seed": 7,
    },
}


@pytest.mark.parametrize(("digests", "settings"), RELEASED.items())
def test_the_model_its_sample_and_its_file_are_as_released(tmp_path, digests, settings):
    dataset = simulate(rows=200, **settings)
    dataset.save(tmp_path)
    contents = sample(dataset.model, 200).codes.tobytes(), (tmp_path / "data.csv").read_bytes()
    found = [dataset.model.digest, *(sha256(content).hexdigest()[:12] for content in contents)]
    assert found == digests.split()
