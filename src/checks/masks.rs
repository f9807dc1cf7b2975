//! Finding what looks like a credential, and masking it before it leaves the machine.
//!
//! Masks are generous, since one too many costs little. Only the kinds that carry a name are
//! certain enough to be reported.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::{Captures, Regex, RegexBuilder};

use super::is_credential_file;
use crate::code::{Language, is_word_byte};
use crate::secret::Secret;

pub const MASK: &str = "[MASKED]";

/// Tokens whose issuer gave them a shape of their own: a name, the prefixes, and what follows.
const TOKENS: [(&str, &[&str], &str); 15] = [
    ("GitHub token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_"], "[A-Za-z0-9]{36,}"),
    ("GitHub token", &["github_pat_"], r"\w{60,}"),
    ("GitLab token", &["glpat-"], r"[\w-]{20,}"),
    ("AWS access key", &["AKIA", "ASIA"], r"[A-Z0-9]{16}\b"),
    ("Anthropic key", &["sk-ant-"], r"[\w-]{40,}"),
    ("OpenAI key", &["sk-proj-", "sk-svcacct-", "sk-admin-"], r"[\w-]{40,}"),
    ("OpenRouter key", &["sk-or-v1-"], "[a-f0-9]{60,}"),
    ("Groq key", &["gsk_"], "[A-Za-z0-9]{48,}"),
    ("Slack token", &["xoxb-", "xoxp-", "xoxa-", "xoxs-"], r"[0-9]{8,}-[A-Za-z0-9-]{20,}"),
    ("Slack webhook", &["hooks.slack.com/services/"], "T[A-Za-z0-9/]{40,}"),
    ("Stripe key", &["sk_live_", "rk_live_"], "[A-Za-z0-9]{24,}"),
    ("npm token", &["npm_"], r"[A-Za-z0-9]{36}\b"),
    ("PyPI token", &["pypi-AgE"], r"[\w-]{50,}"),
    ("Hugging Face token", &["hf_"], r"[A-Za-z]{34}\b"),
    ("SendGrid key", &["SG."], r"[\w-]{22}\.[\w-]{43}"),
];

/// Shapes that are often harmless (public by design, expired, for tests): masked, never reported.
const LIKELY: &str =
    r"AIza[\w-]{35}|sk-[A-Za-z0-9]{32,}|sk_test_[A-Za-z0-9]{24,}|eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{10,}";

static SHAPED: LazyLock<Regex> = LazyLock::new(|| {
    let tokens = TOKENS
        .iter()
        .map(|(_, prefixes, rest)| format!("(?:{}){rest}", prefixes.join("|").replace('.', r"\.")));
    ascii(&tokens.chain([LIKELY.to_owned()]).collect::<Vec<_>>().join("|"))
});
static PRIVATE_KEY: LazyLock<Regex> = LazyLock::new(|| ascii("-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----"));
static IN_ADDRESS: LazyLock<Regex> = LazyLock::new(|| ascii(r#"://[\w.%+-]*:([^\s@/"'`]{3,})@"#));
/// A telling name and what joins it to its value. The first group is of names that can only mean a password.
static ASSIGNED: LazyLock<Regex> = LazyLock::new(|| {
    let names = r"(?:(passw(?:or)?d|passphrase|db_pass|_pwd|secret(?:[_-]?(?:access[_-]?)?key)?)|token|[_-]key|(?:api|access|private)key|bearer)";
    ascii(&format!(
        r#"(?i){names}((?:[_-][a-z0-9]+){{0,2}})["'\]]{{0,2}}(?::\s?&?str\w*)?([ \t]*(?::=|=>|[:=]| )[ \t]*)"#
    ))
});
/// A variable, a template's slot, or an entry in a secret store.
static REFERENCE: LazyLock<Regex> =
    LazyLock::new(|| ascii(r"^(\$[\w:]+$|\$\(|%[(s]|%\w+%|\*\*|[<\[]|op://|vault:|ENC\[)|\{"));

fn ascii(pattern: &str) -> Regex {
    RegexBuilder::new(pattern).unicode(false).build().expect("the pattern is valid")
}

/// Bytes that look like a credential, and what it is if that is certain.
pub(super) type Sighting = (Range<usize>, Option<&'static str>);

/// Masks by shape, and the user's own keys whatever their shape.
#[derive(Debug, Clone, Default)]
pub struct Masker {
    pub known: Vec<Secret>,
}

impl Masker {
    /// `source` with the same number of lines. `path` is empty for text that is no file.
    pub fn mask<'a>(&self, path: &str, source: &'a str) -> Cow<'a, str> {
        let known = self.known.iter().flat_map(|key| key.expose().lines()).filter(|key| key.len() >= 12);
        let known = known.flat_map(|key| source.match_indices(key)).map(|(at, key)| at..at + key.len());
        let mut ranges: Vec<_> =
            sightings(path, source).into_iter().map(|(range, _)| range).chain(known).collect();
        if ranges.is_empty() {
            return source.into();
        }
        ranges.sort_by_key(|range| range.start);
        let (mut masked, mut at) = (String::with_capacity(source.len()), 0);
        for range in ranges {
            if range.start >= at {
                masked.push_str(&source[at..range.start]);
                masked.push_str(MASK);
            }
            at = at.max(range.end);
        }
        (masked + &source[at..]).into()
    }
}

/// None of them spans lines.
pub(super) fn sightings(path: &str, source: &str) -> Vec<Sighting> {
    let bytes = source.as_bytes();
    let shaped = SHAPED.find_iter(bytes).filter(|found| {
        // An escape such as `\n` or `%3D` may stand right before a token.
        let before = &bytes[found.start().saturating_sub(3)..found.start()];
        before.last().is_none_or(|&byte| !byte.is_ascii() || !is_word_byte(byte))
            || before.iter().any(|byte| b"\\%".contains(byte))
    });
    let shaped = shaped.map(|found| (found.range(), issuer(&source[found.range()])));
    let in_address =
        IN_ADDRESS.captures_iter(bytes).filter_map(|found| found.get(1)).map(|found| found.range());
    let in_address =
        in_address.filter(|range| !is_stand_in(&source[range.clone()])).map(|range| (range, None));
    let is_code = Language::of(path).is_some();
    let assigned = ASSIGNED
        .captures_iter(bytes)
        .filter_map(|found| Some((secret_value(source, &found, is_code)?, None)));
    let mut all: Vec<Sighting> = shaped.chain(in_address).chain(assigned).collect();
    all.extend(PRIVATE_KEY.find_iter(bytes).flat_map(|header| key_body(source, header.end())));
    if is_credential_file(path) {
        all.extend(values(source));
    }
    all
}

/// The value after a match of [`ASSIGNED`], if it looks like a secret.
fn secret_value(source: &str, found: &Captures, is_code: bool) -> Option<Range<usize>> {
    const QUOTES: [char; 3] = ['"', '\'', '`'];
    const LONGEST: usize = 4_096;
    let start = found.get_match().end();
    let rest = source[start..source.floor_char_boundary(start + LONGEST)].lines().next()?;
    let quote = rest.chars().next().filter(|c| QUOTES.contains(c));
    let (start, rest) = quote.map_or((start, rest), |_| (start + 1, &rest[1..]));
    let is_assignment = found[3].iter().any(|byte| b":=".contains(byte));
    let word = rest.split(|c: char| c.is_whitespace() || QUOTES.contains(&c)).next()?;
    // Words with spaces between them are more often a label than a password.
    let quoted = quote
        .and_then(|quote| Some(rest.split_once(quote)?.0))
        .filter(|it| *it == word || is_assignment && has_digit(it) && it.matches(' ').count() < 5);
    let ends_line = rest[word.len()..].trim_start().chars().next().is_none_or(|next| next == '#');
    let alone = (!is_code && ends_line && !word.contains(['(', ',', ';'])).then_some(word);
    // As in a connection string or a command line.
    let inline = word
        .split([';', '&'])
        .next()
        .filter(|it| &found[3] == b"=" && is_mixed(it) && !it.contains(['(', ')', '[', ',']));
    let literal = quoted.or(alone).or(inline);
    // `secret_name` or `password_file` may hold anything.
    let suffix = found[2].to_ascii_lowercase();
    let is_named = found.get(1).is_some() && suffix.is_empty()
        || ["password", "passwd", "passphrase", "secret"]
            .iter()
            .any(|name| suffix.ends_with(name.as_bytes()));

    let is_password = |value: &str| {
        is_assignment
            && (is_named || found.get(1).is_some() && is_mixed(value) && !value.contains([' ', '/']))
    };
    // In code, what follows a name and a space may be its type, such as `ed25519.PrivateKey`.
    let is_qualified = word
        .split_once('.')
        .is_some_and(|(_, name)| !name.is_empty() && name.chars().all(char::is_alphabetic));
    let may_be_a_type = is_code && quote.is_none() && (word.len() < 16 || is_qualified);
    let value = literal
        .filter(|it| is_password(it) || looks_random(it))
        .or((!is_assignment && !may_be_a_type && looks_random(word)).then_some(word))?;
    (value.len() >= 6 && !is_stand_in(value)).then_some(start..start + value.len())
}

fn issuer(token: &str) -> Option<&'static str> {
    let (name, rest) = TOKENS.iter().find_map(|(name, prefixes, _)| {
        Some((name, prefixes.iter().find_map(|prefix| token.strip_prefix(prefix))?))
    })?;
    let lower = rest.to_lowercase();
    let made_up =
        ["example", "xxxx", "0000", "aaaa", "12345", "abcde", "fake", "dummy", "redacted", "placeholder"];
    let is_words = !has_digit(rest) && (lower == rest || rest.to_uppercase() == rest);
    (!is_words && !made_up.iter().any(|sign| lower.contains(sign)) && distinct(rest) >= 8).then_some(*name)
}

/// The runs of base64 between a private key's header and its footer.
fn key_body(source: &str, start: usize) -> Vec<Sighting> {
    const LONGEST_KEY: usize = 16 << 10;
    let rest = &source[start..source.floor_char_boundary(start + LONGEST_KEY)];
    let footer = rest.find("-----END");
    let is_base64 = |c: char| c.is_ascii_alphanumeric() || "+/=".contains(c);
    let runs: Vec<&str> =
        rest[..footer.unwrap_or(rest.len())].split(|c| !is_base64(c)).filter(|run| !run.is_empty()).collect();
    let is_long = |run: &&str| run.len() >= 40 && distinct(run) > 12;
    // Code that only mentions the header has no such run. A key's last line may be short.
    let Some(last) = runs.iter().rposition(is_long) else { return Vec::new() };
    let first = runs.iter().position(is_long).unwrap_or(last);
    let sighting = |(index, run): (usize, &&str)| {
        let at = run.as_ptr().addr() - source.as_ptr().addr();
        let is_certain = index == first && footer.is_some() && at - start < 200;
        (run.len() >= 40 || index == last + 1)
            .then_some((at..at + run.len(), is_certain.then_some("private key")))
    };
    runs.iter().enumerate().filter_map(sighting).collect()
}

/// Every value of a credential file. Those under a telling name are certain.
fn values(source: &str) -> impl Iterator<Item = Sighting> {
    source.lines().filter(|line| !line.trim().is_empty()).map(move |line| {
        let (name, value) = line.split_once('=').unwrap_or(("", line));
        let at = value.as_ptr().addr() - source.as_ptr().addr();
        let (name, plain) = (
            name.trim().to_lowercase(),
            value.split(" #").next().unwrap_or(value).trim().trim_matches(['"', '\'']),
        );
        let is_telling =
            ["password", "passwd", "secret", "token", "secret_key", "api_key", "access_key", "private_key"]
                .iter()
                .any(|ending| name.ends_with(ending));
        let is_certain = is_telling
            && !name.starts_with('#')
            && !name.contains("public")
            && plain.len() >= 10
            && !is_stand_in(plain);
        (at..at + value.len(), is_certain.then_some("secret"))
    })
}

/// A reference to a secret, or words that say where one goes.
fn is_stand_in(value: &str) -> bool {
    let lower = value.to_lowercase();
    REFERENCE.is_match(value.as_bytes())
        || (!has_digit(value)
            && ["passw", "secret", "token", "example", "change", "your", "xxx"]
                .iter()
                .any(|word| lower.contains(word)))
}

fn looks_random(value: &str) -> bool {
    let plain = |c: char| c.is_ascii_alphanumeric() || "+/=_-.".contains(c);
    value.len() >= if is_mixed(value) { 12 } else { 16 }
        && value.chars().all(plain)
        && value.matches(|c: char| c.is_ascii_digit()).count() >= 2
        && distinct(value) >= 10
}

fn has_digit(value: &str) -> bool {
    value.contains(|c: char| c.is_ascii_digit())
}

fn is_mixed(value: &str) -> bool {
    has_digit(value) && value.contains(char::is_uppercase) && value.contains(char::is_lowercase)
}

fn distinct(value: &str) -> u32 {
    value.bytes().fold(0_u128, |seen, byte| seen | 1 << (byte & 127)).count_ones()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn masked(path: &str, source: &str) -> String {
        Masker::default().mask(path, source).into_owned()
    }

    #[test]
    fn credentials_are_masked_in_place() {
        let token = ["ghp", "_Qm3Xv8Lk2Pw9Rt5Yn1Bc7Hd4Jf6Gs0Za8Ue2"].concat();
        assert_eq!(masked("a.py", &format!("t = '{token}'")), "t = '[MASKED]'");
        assert_eq!(masked("a.py", "password = 'plum-tree-row'"), "password = '[MASKED]'");
        assert_eq!(masked("a.yml", "db_password: plum-tree-row\nb: 1"), "db_password: [MASKED]\nb: 1");
        assert_eq!(masked("a.go", "\"postgres://app:h7Kp2@db/x\""), "\"postgres://app:[MASKED]@db/x\"");
        assert_eq!(masked(".env", "A=1\n\nB=two\n"), "A=[MASKED]\n\nB=[MASKED]\n");
    }

    #[test]
    fn a_password_is_found_however_it_is_written() {
        let lines = [
            ("a.py", "SECRET_KEY = '@'", "%k7#m2$v9q!x4(u6)p0"),
            ("a.py", "DB_PASSWORD_PROD = '@'", "Hq7rT2mZx9Lw"),
            ("a.py", "SIGNING_KEY_PASSWORD = '@'", "plum-tree-row"),
            ("a.py", "password = '@'", "plum tree 7 river"),
            ("a.py", "log('bad token ' + x, password='@')", "plum-tree-row"),
            ("a.js", "{ secretAccessKey: '@' }", "q8Zr4Lm2/Vx9Tb7N"),
            ("a.js", "{ 'x-api-key': '@' }", "lm2vx9tb7nc1wd5hs3"),
            ("a.yml", "POSTGRES_PASSWORD: @ # live", "plum-tree-row"),
            ("a.cs", "\"User Id=sa;Password=@;Encrypt=true\"", "Yw6pD3kV"),
            ("a.java", "\"jdbc:mysql://db/x?password=@&user=app\"", "Yw6pD3kV"),
            ("Dockerfile", "ENV DB_PASSWORD @", "Vk29fjQ0zLm8"),
            ("Dockerfile", "ENV API_TOKEN=@", "Uk29fjQ0zLm9"),
            ("a.go", "// Log in with the token @", "q8Zr4Lm2Vx9Tb7Nc1Wd5."),
            ("a.sh", "docker run -e DB_PASSWORD=@ app", "Yw6pD3kV"),
        ];
        for (path, line, secret) in lines {
            assert_eq!(masked(path, &line.replace('@', secret)), line.replace('@', MASK));
        }
    }

    #[test]
    fn a_key_of_the_users_keeps_its_line_count() {
        let key = "the first line of it\nand the second line";
        assert_eq!(Masker { known: vec![Secret::new(key)] }.mask("", key), "[MASKED]\n[MASKED]");
    }

    #[test]
    fn a_private_key_keeps_its_line_count() {
        let line = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj";
        let key =
            format!("-----BEGIN PRIVATE {0}-----\n{line}\n{line}\nQx9=\n-----END PRIVATE {0}-----\n", "KEY");
        assert_eq!(masked("a.txt", &key).lines().collect::<Vec<_>>()[1..4], [MASK; 3]);
    }

    #[test]
    fn code_about_credentials_is_left_readable() {
        let lines = [
            "password = read_password()",
            "token = \"identifier\"",
            "secret: String,",
            "var privateKey ed25519.PrivateKey",
            "sort_key = \"createdAt2Desc\"",
            "secret_name = \"billing-database\"",
            "connect(password=args.newPassword2)",
            "password: \"Must not be empty\",",
            "PASSWORD = \"${DB_PASSWORD}\"",
            "task-0123456789abcdef0123456789abcdef0",
        ];
        for line in lines {
            assert_eq!(masked("a.rs", line), line);
        }
    }
}
