//! Paths within a repository, which are text and have `/` between their parts on every system.

/// Whether `path` is `folder` or lies under it. The empty folder is the root.
pub fn is_within(path: &str, folder: &str) -> bool {
    folder.is_empty()
        || path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// A path's folder and file name.
pub fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

pub fn folder(path: &str) -> &str {
    split(path).0
}

/// The folders above `path`, from the root down.
pub fn folders_above(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    std::iter::once("").chain(path.match_indices('/').map(|(at, _)| &path[..at]))
}

pub fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") }
}

/// Where a relative path leads from the file `from`. `None` if that is outside the repository.
pub fn follow(from: &str, relative: &str) -> Option<String> {
    let mut parts: Vec<&str> = folder(from).split_terminator('/').collect();
    for part in relative.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    (!relative.starts_with('/')).then(|| parts.join("/"))
}
