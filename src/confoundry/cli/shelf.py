"""Where the YAML files of `confoundry bench` are: in the package, and in the user's folders."""

from dataclasses import dataclass
from pathlib import Path

from confoundry.errors import InputError

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries conf/ inside the package; a checkout has it at the top.
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parents[1] / "conf"


@dataclass(frozen=True)
class Shelf:
    """The folders that hold YAML files: ours, then the user's."""

    users: tuple[Path, ...] = ()

    def options(self, group: str) -> list[str]:
        files = (path for folder in (CONF, *self.users) for path in folder.glob(f"{group}/*.yaml"))
        return sorted({path.stem for path in files})

    def find(self, name: str) -> Path | None:
        """The one file of this name. Hydra would silently take ours over the user's."""
        found = [path for folder in (CONF, *self.users) if (path := folder / name).is_file()]
        if len({path.read_bytes() for path in found}) > 1:
            raise InputError(
                f"{found[-1]} has the same name as {found[0]}, and would be ignored. Rename it."
            )
        return found[0] if found else None


def shelf_of(config_dirs: list[Path]) -> Shelf:
    """The folders given, and ./conf."""
    for folder in config_dirs:
        if not folder.is_dir():
            raise InputError(f"There is no folder {folder} to take configurations from.")
    folders = dict.fromkeys(folder.resolve() for folder in (*config_dirs, Path("conf")))
    return Shelf(tuple(folder for folder in folders if folder.is_dir() and folder != CONF))
