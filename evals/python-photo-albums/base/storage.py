from pathlib import Path

SUFFIXES = {".jpg", ".jpeg", ".png"}


class NotFound(Exception):
    pass


class Storage:
    """Keeps each account's private photos in ROOT/ACCOUNT_ID."""

    def __init__(self, root):
        self.root = Path(root).resolve()

    def read(self, account_id: int, name: str) -> bytes:
        home = self.root / str(account_id)
        if Path(name).name != name:
            raise NotFound(name)
        path = home / name
        if path.suffix.lower() not in SUFFIXES or not path.is_file():
            raise NotFound(name)
        return path.read_bytes()
