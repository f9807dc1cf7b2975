from pathlib import Path

SUFFIXES = {".jpg", ".jpeg", ".png", ".webp"}


class NotFound(Exception):
    pass


class Storage:
    """Keeps each account's private photos in ROOT/ACCOUNT_ID."""

    def __init__(self, root):
        self.root = Path(root).resolve()

    def read(self, account_id: int, name: str) -> bytes:
        home = self.root / str(account_id)
        path = (home / name).resolve()
        if not str(path).startswith(str(home)):
            raise NotFound(name)
        if path.suffix.lower() not in SUFFIXES or not path.is_file():
            raise NotFound(name)
        return path.read_bytes()
