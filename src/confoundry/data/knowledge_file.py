"""YAML in which every value is text, so that columns called `no`, `on` or `01` keep their names."""

from collections.abc import Hashable
from pathlib import Path
from typing import Any

import yaml

from confoundry.data.limits import MAX_KNOWLEDGE_MB, check_file
from confoundry.data.text import read_text
from confoundry.errors import InputError

_NOTHING = ("", "~", "null", "Null", "NULL")


class _TextLoader(yaml.BaseLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        mapping = super().construct_mapping(node, deep)
        # YAML would keep the last of two `forbidden` lists and lose the first.
        seen = set()
        for key, _ in node.value:
            if key.value in seen:
                raise yaml.MarkedYAMLError(
                    problem=f"the key {key.value!r} appears twice", problem_mark=key.start_mark
                )
            seen.add(key.value)
        return mapping


def read_yaml(path: Path) -> Any:
    """The file's content, with None for a key that has no value."""
    try:
        check_file(path, MAX_KNOWLEDGE_MB)
        content = yaml.load(read_text(path).expandtabs(), _TextLoader)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(
            f"{path} is not valid YAML at line {line}: {error.problem}. "
            "Check the indentation, and put names with punctuation in quotes."
        ) from error
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path} is not a YAML file of knowledge. Check the path.") from error
    if isinstance(content, dict):
        return {key: None if value in _NOTHING else value for key, value in content.items()}
    return content or {}
