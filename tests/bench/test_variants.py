from dataclasses import replace

from confoundry.bench.execution.limits import Limits
from confoundry.bench.execution.worker import Job, perform
from confoundry.bench.methods.variants import list_variants
from tests.methods.worlds import PLAIN, draw


def test_each_point_of_a_sweep_is_an_variant():
    variants = list_variants(("fci",), {"fci": {"test": ["gsq", "chisq"], "alpha": [0.01, 0.1]}})
    assert {e.label: (e.family, e.method.test, e.method.alpha) for e in variants} == {
        f"fci(alpha={alpha}, test={test})": ("fci", test, alpha)
        for test in ("gsq", "chisq")
        for alpha in (0.01, 0.1)
    }


def test_a_built_in_name_alone_means_the_defaults():
    assert list_variants(("fci",), {"fci": {"alpha": 0.05}})[0].label == "fci"
    assert list_variants(("fci",), {"fci": {"alpha": 0.2}})[0].label == "fci(alpha=0.2)"


def test_equal_settings_are_one_identity_under_any_name():
    entries = {"same": {"base": "fci", "alpha": 0.05}, "strict": {"base": "fci", "alpha": 0.001}}
    plain, same, strict = list_variants(("fci", "same", "strict"), entries)
    assert plain.identity == same.identity != strict.identity
    assert strict.label == "strict"


def test_the_points_of_a_sweep_get_the_same_sample_and_seed(desk):
    runs = desk.bench("method.likeness.top=[1,2]", "rows=50", "repeats=1")
    assert list(runs["method"]) == ["likeness(top=1)", "likeness(top=2)"]
    assert runs["adjacency_claimed"].is_monotonic_increasing and runs["key"].is_unique
    first, second = desk.lines()
    assert first == second


def test_a_worker_with_other_code_makes_no_run():
    (variant,) = list_variants(("miic",), {})
    elsewhere = replace(variant, identity=variant.identity | {"source": "other code"})
    _, outcome = perform(Job("key", elsewhere, draw(PLAIN, 10), 1, 1, Limits()))
    assert outcome.status == "error" and "another version of miic" in outcome.detail
