//! Finds credentials in rules and commands, so that no report prints them.

use std::borrow::Cow;
use std::ops::Range;

use serde_json::{Map, Value};

use crate::source::offset_in;

pub const MASK: &str = "[masked]";

/// Prefixes that services give their tokens, each with the least length of a whole token.
#[rustfmt::skip]
const TOKEN_PREFIXES: &[(&str, usize)] = &[
    ("ghp_", 20), ("gho_", 20), ("ghu_", 20), ("ghs_", 20), ("ghr_", 20), ("github_pat_", 30), ("glpat-", 20),
    ("sk-", 20), ("sk_live_", 16), ("sk_test_", 16), ("rk_live_", 16), ("whsec_", 20), ("xox", 20), ("xapp-", 20),
    ("AKIA", 20), ("ASIA", 20), ("AIza", 30), ("ya29.", 30), ("eyJ", 30), ("npm_", 36), ("pypi-", 40), ("hf_", 30),
    ("dop_v1_", 30), ("dckr_pat_", 25), ("sbp_", 30), ("SG.", 40), ("shpat_", 30), ("lin_api_", 30), ("ntn_", 30),
    ("gsk_", 30), ("xai-", 30), ("pplx-", 30), ("figd_", 30), ("ATATT", 30), ("hvs.", 24), ("GOCSPX-", 24),
];
/// Endings of the names of variables, flags, headers and fields whose value is a credential.
const SECRET_NAMES: &[&str] = &[
    "password",
    "passwd",
    "passphrase",
    "_pass",
    "_pwd",
    "secret",
    "token",
    "apikey",
    "api_key",
    "api-key",
    "access_key",
    "access-key",
    "secret_key",
    "secret-key",
    "private_key",
    "auth_key",
    "auth-key",
    "role_key",
    "master_key",
];
/// Programs that take a password after `-p`, and whether a space may come between.
const PASSWORD_AFTER_P: &[(&str, bool)] = &[("mysql", false), ("mariadb", false), ("sshpass", true), ("login", true)];

/// With the tokens' prefixes, pieces of which every word that announces a credential has one.
#[rustfmt::skip]
const SIGNS: &[&str] = &[
    "://", "pass", "Pass", "PASS", "_pwd", "_PWD", "oken", "OKEN", "cret", "CRET", "ikey", "_key", "-key", "Key", "KEY",
    "earer", "rizat", "-u ", "--user", "mysql", "maria", "login", "-BEG",
];

const SIGN_COUNT: usize = SIGNS.len() + TOKEN_PREFIXES.len();
/// The signs are dealt into so many groups, and found by so many of their first bytes.
const GROUPS: usize = 16;
const SIGN_BYTES: usize = 4;

/// For a byte, a bit for each group at each place in a sign: clear if a sign of the group can have the byte there.
/// The token prefixes count as signs. A general search for so many short and common pieces takes several times as long.
static MISFITS: [u64; 256] = {
    let mut table = [u64::MAX; 256];
    let mut at = 0;
    while at < SIGN_COUNT * SIGN_BYTES * 256 {
        let (number, place, byte) = (at / 256 / SIGN_BYTES, at / 256 % SIGN_BYTES, at % 256);
        if place >= sign(number).len() || sign(number)[place] as usize == byte {
            table[byte] &= !(1 << (place * GROUPS + number * GROUPS / SIGN_COUNT));
        }
        at += 1;
    }
    table
};

const fn sign(number: usize) -> &'static [u8] {
    if number < SIGNS.len() { SIGNS[number] } else { TOKEN_PREFIXES[number - SIGNS.len()].0 }.as_bytes()
}

/// Where the first sign, or something like one, starts. A sign that ends the text has no credential in or after it.
fn find_sign(bytes: &[u8]) -> Option<usize> {
    let mut misfits = u64::MAX;
    let mut ends_sign = |byte: &u8| {
        misfits = misfits << GROUPS | MISFITS[usize::from(*byte)];
        misfits < u64::MAX << ((SIGN_BYTES - 1) * GROUPS)
    };
    // Blocks of a fixed size are unrolled.
    let (blocks, rest) = bytes.as_chunks::<8>();
    let end = blocks.iter().enumerate().find_map(|(at, block)| Some(8 * at + block.iter().position(&mut ends_sign)?));
    let end = end.or_else(|| Some(8 * blocks.len() + rest.iter().position(ends_sign)?))?;
    Some(end + 1 - SIGN_BYTES)
}

/// The text with each credential replaced.
pub fn mask(text: &str) -> Cow<'_, str> {
    let secrets = find(text);
    if secrets.is_empty() {
        return Cow::Borrowed(text);
    }
    let mut masked = String::new();
    let mut copied = 0;
    for secret in secrets {
        masked.extend([&text[copied..secret.start], MASK]);
        copied = secret.end;
    }
    Cow::Owned(masked + &text[copied..])
}

/// The fields of a JSON object with each credential in them replaced, at any depth.
pub fn mask_fields<'a>(fields: impl IntoIterator<Item = (&'a String, &'a Value)>) -> Map<String, Value> {
    fn masked(name: &str, value: &Value) -> Value {
        match value {
            Value::String(text) if is_secret_field(name, text) => MASK.into(),
            Value::String(text) => mask(text).into(),
            Value::Array(items) => items.iter().map(|item| masked("", item)).collect(),
            Value::Object(fields) => mask_fields(fields).into(),
            _ => value.clone(),
        }
    }
    fields.into_iter().map(|(name, value)| (name.clone(), masked(name, value))).collect()
}

pub fn is_in(text: &str) -> bool {
    !find(text).is_empty()
}

/// Whether any of a JSON object's fields holds a credential, at any depth.
pub fn is_in_fields<'a>(fields: impl IntoIterator<Item = (&'a String, &'a Value)>) -> bool {
    fn is_in_value(value: &Value) -> bool {
        match value {
            Value::String(text) => is_in(text),
            Value::Array(items) => items.iter().any(is_in_value),
            Value::Object(fields) => is_in_fields(fields),
            _ => false,
        }
    }
    fields
        .into_iter()
        .any(|(name, field)| is_in_value(field) || field.as_str().is_some_and(|text| is_secret_field(name, text)))
}

fn is_secret_field(name: &str, value: &str) -> bool {
    secret_name(name).is_some_and(|least| is_credential(value, least))
}

/// Where the credentials are, in order.
pub fn find(text: &str) -> Vec<Range<usize>> {
    let is_word_byte = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.');
    let bytes = text.as_bytes();
    let mut secrets = Vec::new();
    let mut spaced_p = None;
    let mut at = 0;
    loop {
        // Go straight to the word that holds the next sign, unless a `-p` is awaited.
        if spaced_p.is_none() {
            let Some(sign) = find_sign(&bytes[at..]) else { break };
            at += bytes[at..at + sign].iter().rposition(|byte| !is_word_byte(byte)).map_or(0, |gap| gap + 1);
        }
        let Some(gap) = bytes[at..].iter().position(is_word_byte) else { break };
        let start = at + gap;
        at = start + bytes[start..].iter().take_while(|byte| is_word_byte(byte)).count();
        let (word, rest) = text[start..].split_at(at - start);
        if matches!(word.as_bytes()[0], b'm' | b's' | b'l') {
            spaced_p =
                PASSWORD_AFTER_P.iter().find(|(name, _)| word.starts_with(name)).map(|entry| entry.1).or(spaced_p);
        }
        let secret = match (word.strip_prefix("-p"), spaced_p) {
            (Some(""), Some(true)) => value(rest.trim_start(), 3),
            (Some(glued), Some(_)) if !rest.starts_with('=') && (!glued.is_empty() || !rest.starts_with(' ')) => {
                value(&text[start + 2..], 4).filter(|_| text[..start].ends_with(' '))
            }
            _ if is_token(word) => Some(word),
            _ => after(word, rest),
        };
        if let Some(secret) = secret {
            let start = offset_in(text, secret);
            at = start + secret.len();
            secrets.push(start..at);
        }
    }
    secrets
}

fn is_token(word: &str) -> bool {
    word.len() >= 16
        && TOKEN_PREFIXES.iter().any(|&(prefix, least)| word.len() >= least && word.starts_with(prefix))
        && (word.bytes().any(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase())
            || word.split(['-', '_']).any(|run| run.len() >= 20))
}

/// The credential that `word` announces in the text after it.
fn after<'a>(word: &str, rest: &'a str) -> Option<&'a str> {
    if let Some(authority) = rest.strip_prefix("://") {
        let end = authority.find(|char: char| matches!(char, '/' | '"' | '\'') || char.is_whitespace());
        let (user, _) = authority[..end.unwrap_or(authority.len())].rsplit_once('@')?;
        return Some(user.split_once(':')?.1).filter(|password| is_credential(password, 1));
    }
    match word {
        "-u" | "--user" => {
            let (user, password) = value(rest.strip_prefix([' ', '='])?, 3)?.split_once(':')?;
            let is_other = user == password && user.len() < 5 || password.parse::<u32>().is_ok() || user.contains('%');
            Some(password).filter(|_| !is_other && !password.starts_with('/') && is_credential(password, 3))
        }
        "Bearer" | "bearer" => value(rest.strip_prefix(' ')?, 8).filter(|token| !is_plain_word(token)),
        "Authorization" | "authorization" => {
            let header = rest.strip_prefix(':')?.trim_start();
            let token =
                header.split_once(' ').filter(|(scheme, _)| is_plain_word(scheme)).map_or(header, |split| split.1);
            value(token, 8)
        }
        "-----BEGIN" => {
            let (kind, body) = rest.split_at_checked(rest.bytes().take(40).position(|byte| byte == b'-')?)?;
            let body = body.strip_prefix("-----").filter(|_| kind.ends_with("PRIVATE KEY"))?;
            Some(body.split("-----END").next().unwrap_or(body)).filter(|key| key.len() >= 32)
        }
        _ if word.len() >= 5 && rest.starts_with(['=', ':', ' ', '"', '\'', '\\']) => {
            let is_flag = word.starts_with("--");
            let sign = rest.trim_start_matches(['"', '\'', '\\']);
            let text = sign.strip_prefix(['=', ':']).or_else(|| rest.strip_prefix(' ').filter(|_| is_flag))?;
            let least = secret_name(word)?;
            let secret = value(text.strip_prefix(' ').filter(|_| sign.starts_with(':')).unwrap_or(text), least)?;
            // `password: string` is prose or code, where `PASSWORD=string` is a password.
            let is_prose = is_plain_word(secret) && (least > 4 || sign.len() == rest.len() && sign.starts_with(':'));
            Some(secret).filter(|_| !is_prose)
        }
        _ => None,
    }
}

/// For a name that announces a credential, the least length of one. People choose passwords, so those can be short.
fn secret_name(name: &str) -> Option<usize> {
    let ends_with = |ending: &str| {
        name.len()
            .checked_sub(ending.len())
            .is_some_and(|at| name.as_bytes()[at..].eq_ignore_ascii_case(ending.as_bytes()))
    };
    SECRET_NAMES.iter().find(|ending| ends_with(ending)).map(|ending| if ending.contains("pass") { 4 } else { 8 })
}

/// The value at the start of `text`, without its quotes, if it can be a credential.
fn value(text: &str, least: usize) -> Option<&str> {
    const LONGEST: usize = 4096;
    let inner = text.trim_start_matches(['"', '\'', '\\']);
    let quote = text[..text.len() - inner.len()].chars().next_back().filter(|_| !inner.starts_with(' '));
    let ends = |char: char| match quote {
        Some(quote) => char == quote || matches!(char, '\\' | '\n'),
        None => char.is_whitespace() || matches!(char, '"' | '\'' | '\\' | '&' | ';' | '|' | ')' | ',' | '`'),
    };
    let inner = &inner[..inner.floor_char_boundary(LONGEST)];
    let value = &inner[..inner.find(ends).unwrap_or(inner.len())];
    Some(value.strip_suffix(":*").unwrap_or(value)).filter(|value| is_credential(value, least))
}

/// False for what only stands for a credential: a variable, a wildcard, a placeholder, a path or code.
fn is_credential(value: &str, least: usize) -> bool {
    value.len() >= least
        && !value.starts_with(['$', '*', '<', '{', '[', '%', '-', '/', '~', '.', '=', ':', '`'])
        && !value.contains('(')
        && !value.contains("env.")
        && !matches!(value, "true" | "false" | "null" | "None")
}

fn is_plain_word(text: &str) -> bool {
    text.len() < 16 && text.bytes().all(|byte| byte.is_ascii_alphabetic())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_are_masked() {
        let token = format!("ghp_{}", "a1B2".repeat(9));
        for (text, masked) in [
            (format!("Bash(gh auth {token}:*)").as_str(), "Bash(gh auth [masked]:*)"),
            ("Bash(PGPASSWORD=swordfish psql:*)", "Bash(PGPASSWORD=[masked] psql:*)"),
            ("Bash(export API_KEY=\"abc123 def456\")", "Bash(export API_KEY=\"[masked]\")"),
            ("psql postgres://me:p@ss@db/x", "psql postgres://me:[masked]@db/x"),
            ("curl -H 'Authorization: Basic dXNlcjpwdw==' x", "curl -H 'Authorization: Basic [masked]' x"),
            ("curl -H \"X-Api-Key: 0123456789\" -u me:hunter2", "curl -H \"X-Api-Key: [masked]\" -u me:[masked]"),
            (r#"curl -d '{"password": "letmein"}'"#, r#"curl -d '{"password": "[masked]"}'"#),
            ("mysql -u root -phunter2 db", "mysql -u root -p[masked] db"),
            ("sshpass -p 'hunter2' ssh x", "sshpass -p '[masked]' ssh x"),
            ("vercel --token abcd1234efgh", "vercel --token [masked]"),
            ("curl 'https://x.io/?access_token=abcd1234&b=1'", "curl 'https://x.io/?access_token=[masked]&b=1'"),
        ] {
            assert_eq!(mask(text), masked);
        }
    }

    #[test]
    fn stand_ins_and_look_alikes_are_kept() {
        for text in [
            "Bash(GITHUB_TOKEN=$TOKEN gh *)",
            "Bash(PGPASSWORD=* psql *)",
            "Bash(gh auth token:*)",
            "curl -H \"Authorization: Bearer $KEY\" https://x.io:8080/a@b",
            "docker run -u 1000:1000 -p 80:80 x",
            "mkdir -p sk-some-long-folder-name",
            "grep 'password: string' src",
            "mysql -p db",
            "date -u +%H:%M:%S",
        ] {
            assert_eq!(mask(text), text);
        }
    }
}
