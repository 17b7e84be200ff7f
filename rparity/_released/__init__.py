"""Opens the pickles of commit fe3a07b, which name private classes that are gone.

`pickle.load` imports a module for each name. This finder answers for exactly the old modules,
with inert records, and the record of a whole model turns into today's once it is filled.
"""

import importlib.machinery
import types


class OldModules:
    """A finder and loader for `sys.meta_path`."""

    def find_spec(self, name: str, *_: object) -> importlib.machinery.ModuleSpec | None:
        """The description of an old module, or of a folder above one."""
        if not name.startswith("rparity."):
            return None
        from rparity._released.names import NAMES

        own = name.removeprefix("rparity.")
        is_folder = any(module.startswith(f"{own}.") for module in NAMES)
        if own not in NAMES and not is_folder:
            return None
        return importlib.machinery.ModuleSpec(name, self, is_package=is_folder)  # type: ignore[arg-type]

    def create_module(self, spec: object) -> None:
        """Python's own kind of module will do."""

    def exec_module(self, module: types.ModuleType) -> None:
        """Give it a class of records for each of its old names."""
        from rparity._released.records import record_classes

        vars(module).update(record_classes(module.__name__))
