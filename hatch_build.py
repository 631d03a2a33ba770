"""Makes the meta-package depend on each member by its path, so that no index is asked for one."""

import tomllib
from pathlib import Path

from hatchling.metadata.plugin.interface import MetadataHookInterface


class Members(MetadataHookInterface):
    def update(self, metadata):
        root = Path(self.root).resolve()
        files = [*root.glob("core/pyproject.toml"), *root.glob("*/*/pyproject.toml")]
        members = [
            f for f in sorted(files) if f.relative_to(root).parts[0] in self.config["folders"]
        ]
        metadata["dependencies"] = [
            f"{tomllib.loads(file.read_text('utf-8'))['project']['name']} @ {file.parent.as_uri()}"
            for file in members
            if file.parent.name not in self.config["exclude"]
        ]
