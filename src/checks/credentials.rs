//! Credentials that the branch adds.

use super::Alarm;
use super::masks::sightings;
use crate::code::is_test_path;
use crate::finding::Category;
use crate::paths::split;
use crate::repo::Change;

/// On a fake key's line, or the one above it.
const ALLOW: &str = "proofmark:allow-secret";

/// A file whose whole purpose is to hold secrets. It is never sent.
pub fn is_credential_file(path: &str) -> bool {
    let name = split(path).1.to_lowercase();
    let ending = name.rsplit_once('.').map_or("", |(_, ending)| ending);
    let is_template =
        name.split(['.', '-', '_']).any(|part| matches!(part, "example" | "sample" | "template" | "dist"));
    let is_env = ([".env.", ".env-", ".env_"].iter().any(|start| name.starts_with(start))
        && crate::code::Language::of(&name).is_none())
        || matches!(ending, "env" | "envrc");
    (is_env && !is_template)
        || matches!(ending, "pem" | "key" | "p12" | "pfx" | "jks" | "keystore" | "ppk" | "tfstate")
        || matches!(
            &*name,
            ".netrc" | "_netrc" | ".npmrc" | ".pypirc" | ".pgpass" | ".htpasswd" | ".git-credentials"
        )
        || matches!(
            &*name,
            "id_rsa"
                | "id_dsa"
                | "id_ecdsa"
                | "id_ed25519"
                | "credentials"
                | "credentials.json"
                | "kubeconfig"
        )
}

pub fn added_credentials(change: &Change) -> Vec<Alarm> {
    // A credential file that git doesn't track is where a secret belongs.
    let Some(text) = change.new.as_ref().filter(|_| !(change.untracked && is_credential_file(&change.path)))
    else {
        return Vec::new();
    };
    let mut alarms: Vec<Alarm> = Vec::new();
    for (bytes, kind) in sightings(&change.path, text.as_str()) {
        let (Some(kind), line) = (kind, text.line_at(bytes.start)) else { continue };
        // A private key is sighted at its body, a line below its header.
        let reach = if kind == "private key" { 3 } else { 1 };
        // A key that no service issued is worth nothing outside the tests that it was made for.
        let is_home_made = kind == "private key" && is_test_path(&change.path);
        let is_allowed = is_home_made || text.slice(line.saturating_sub(reach)..line + 1).contains(ALLOW);
        let was_there = change.old.as_ref().is_some_and(|old| old.as_str().contains(&text.as_str()[bytes]));
        if change.adds(line)
            && !is_allowed
            && !was_there
            && alarms.iter().all(|alarm| alarm.lines.start != line)
        {
            alarms.push(Alarm {
                path: change.path.clone(),
                lines: line..line + 1,
                category: Category::Security,
                title: format!("Added credential: {kind}"),
                body: format!(
                    "Anyone who can read the repository or its history can use it. Load it from the environment or a \
                     secret store, and revoke it if it was ever pushed. If it is a fake for a test, put `{ALLOW}` in a \
                     comment on or above this line, or list the file under `allow_secrets` in .proofmark.toml."
                ),
                cause: (change.path.clone(), None),
            });
        }
    }
    alarms
}
