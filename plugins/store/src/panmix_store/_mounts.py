"""Whether a store lies on a network file system, where SQLite's write-ahead log is not safe."""

from __future__ import annotations

from pathlib import Path

_NETWORK = (
    "9p", "afpfs", "afs", "beegfs", "ceph", "cifs", "davfs", "fuse.", "gfs", "glusterfs", "gpfs",
    "lustre", "macfuse", "nfs", "ocfs", "panfs", "pvfs", "smb", "vboxsf", "webdav", "wekafs",
)  # fmt: skip
_LOCAL_LOCKS = {"nolock", "nolocks", "nobrl", "localflock", "local_lock=all", "local_lock=posix"}


def on_network(path: Path) -> bool:
    """Whether other machines may share the file. Raise ValueError if they cannot see its locks."""
    import psutil

    place = path.resolve()
    mounts = [m for m in psutil.disk_partitions(all=True) if place.is_relative_to(m.mountpoint)]
    if not mounts:
        return place.drive.startswith("\\\\")
    mount = max(reversed(mounts), key=lambda mount: len(mount.mountpoint))
    options = set(mount.opts.split(","))
    if not (mount.fstype.lower().startswith(_NETWORK) or "remote" in options):
        return False
    if unsafe := options & _LOCAL_LOCKS:
        raise ValueError(
            f"{path} is on a network file system ({mount.fstype}) that is mounted with "
            f"{min(unsafe)}, so runs on two machines could damage it: put it on a local disk"
        )
    return True
