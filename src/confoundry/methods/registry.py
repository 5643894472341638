"""The built-in methods by name. Each is imported only when it is asked for."""

from dataclasses import fields
from pkgutil import resolve_name
from typing import Any

from confoundry.errors import InputError
from confoundry.methods.protocol import Method

METHODS = {
    "latent": "confoundry.methods.latent:Latent",
    "triangle": "confoundry.methods.triangle:Triangle",
    "dag": "confoundry.methods.dag:Dag",
    "fci": "confoundry.methods.baselines.fci:Fci",
    "miic": "confoundry.methods.baselines.miic:Miic",
    "pc": "confoundry.methods.baselines.pc:Pc",
    "ges": "confoundry.methods.baselines.ges:Ges",
}


def make_method(name: str, /, **settings: Any) -> Method:
    """The method of this name, with its defaults where no setting is given.

    Examples
    --------
    >>> make_method("fci", alpha=0.01).alpha
    0.01
    """
    if not isinstance(name, str) or name not in METHODS:
        raise InputError(f"Unknown method {name!r}. Choose from: {', '.join(METHODS)}.")
    method_class = resolve_name(METHODS[name])
    known = [field.name for field in fields(method_class)]
    for setting in settings:
        if setting not in known:
            raise InputError(f"{name} has no setting {setting!r}. Choose from: {', '.join(known)}.")
    method: Method = method_class(**settings)
    return method
