"""A stand-in for the tree that holds other text, made of links to the real files."""

import os
import shutil
from collections.abc import Collection, Mapping, Sequence

from codemods.engine.project import relative
from codemods.model.languages import CPP, language_of

_NEVER_READ = (".o", ".obj", ".a", ".so", ".gch", ".pch", ".pyc", ".d")


class Shadow:
    """Every folder is real, so that `../` and "beside this file" stay inside the shadow."""

    def __init__(
        self,
        home: str,
        roots: Sequence[str],
        build: str,
        texts: Mapping[str, bytes | None],
        includers: Collection[str],
    ) -> None:
        self._home = home
        self._roots = [*roots, build]
        self._includers = includers
        for root in sorted(self._roots, key=len):  # an outer folder brings those inside it
            if not os.path.exists(self.redirect(root)):
                self._mirror(root, build)
        for path, text in texts.items():
            target = self.redirect(path)
            if os.path.lexists(target):
                os.unlink(target)
            if text is not None:
                os.makedirs(os.path.dirname(target), exist_ok=True)
                with open(target, "wb") as file:
                    file.write(text)

    def redirect(self, path: str) -> str:
        if all(relative(path, root) is None for root in self._roots):
            return path
        return os.path.join(self._home, os.path.splitdrive(path)[1].lstrip("/\\"))

    def original(self, text: str) -> str:
        """Paths in the compiler's output, as they are in the real tree."""
        return text.replace(self._home, "")

    def _mirror(self, root: str, build: str) -> None:
        for folder, folders, files in os.walk(root):
            os.makedirs(self.redirect(folder), exist_ok=True)
            links = [name for name in folders if os.path.islink(os.path.join(folder, name))]
            folders[:] = [
                n
                for n in folders
                if n != ".git" and os.path.join(folder, n) != os.path.dirname(self._home)
            ]
            for name in (*links, *(file for file in files if not file.endswith(_NEVER_READ))):
                path = os.path.join(folder, name)
                is_generated = relative(path, build) is not None and build not in self._roots[:-1]
                if is_generated and language_of(name) == CPP and self._copy_redirected(path):
                    continue
                # gcc follows the links to system headers, and would find the old text beside them.
                if path in self._includers and not os.path.islink(path):
                    shutil.copyfile(path, self.redirect(path))
                else:
                    self._link(path)

    def _copy_redirected(self, path: str) -> bool:
        """Unity sources and precompiled headers include the project's files by absolute path."""
        if not os.path.isfile(path):
            return False
        with open(path, "rb") as file:
            old = new = file.read()
        for root in self._roots[:-1]:
            real, shadow = (os.fsencode(f'"{each}/') for each in (root, self.redirect(root)))
            new = new.replace(real, shadow)
        if new != old:
            with open(self.redirect(path), "wb") as file:
                file.write(new)
        return new != old

    def _link(self, path: str) -> None:
        target = self.redirect(os.path.realpath(path)) if os.path.islink(path) else path
        try:
            os.symlink(target, self.redirect(path), os.path.isdir(path))
        except OSError:  # Windows grants links only to some users
            if os.path.isfile(path):
                shutil.copyfile(path, self.redirect(path))
