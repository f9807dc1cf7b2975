from storage import NotFound


def photo(request, storage):
    if request.account_id is None:
        return 401, b"sign in first"
    name = request.query.get("name", "")
    if not name or not name.isprintable():
        return 400, b"bad name"
    try:
        return 200, storage.read(request.account_id, name)
    except NotFound:
        return 404, b"no such photo"


def health(request, storage):
    return (200, b"ok") if storage.root.is_dir() else (503, b"no storage")
