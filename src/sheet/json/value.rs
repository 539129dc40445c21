//! JSON that keeps its keys in file order, repeats included, and is lenient about how it was saved.

use crate::sheet::error::{Result, SheetError, refuse};
use crate::sheet::limits::MAX_JSON_VALUES;
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use std::fmt;

#[derive(Debug, PartialEq)]
pub(super) enum Json {
    Null,
    Bool(bool),
    Number(f64),
    Text(Box<str>),
    List(Box<[Self]>),
    Object(Box<[(Box<str>, Self)]>),
}

/// Escapes the line breaks and tabs that Aseprite leaves in user data, and drops the commas that a hand leaves
/// before a bracket. It also counts the values, before any takes memory.
fn mend(text: &str) -> Result<Vec<u8>> {
    let mut mended = Vec::with_capacity(text.len());
    let (mut is_in_string, mut is_escaped, mut comma, mut values) = (false, false, None, 0);
    for byte in text.bytes() {
        match (is_in_string, byte) {
            (true, b'\n') => mended.extend(br"\n"),
            (true, b'\r') => mended.extend(br"\r"),
            (true, b'\t') => mended.extend(br"\t"),
            (true, ..b' ') => mended.push(b' '),
            _ => mended.push(byte),
        }
        if !is_in_string && !byte.is_ascii_whitespace() {
            if let (Some(at), b']' | b'}') = (comma, byte) {
                mended[at] = b' ';
            }
            comma = (byte == b',').then_some(mended.len() - 1);
            values += usize::from(matches!(byte, b',' | b'[' | b'{'));
            if values > MAX_JSON_VALUES {
                refuse!(TooLarge, "it has more than the limit of {MAX_JSON_VALUES} JSON values");
            }
        }
        is_in_string ^= byte == b'"' && !is_escaped;
        is_escaped = is_in_string && byte == b'\\' && !is_escaped;
    }
    Ok(mended)
}

impl Json {
    pub fn parse(text: String) -> Result<Self> {
        let mended = mend(&text)?;
        drop(text);
        serde_json::from_slice(&mended).map_err(|error| {
            SheetError::Invalid(format!(
                "the JSON is {}: {error}",
                if error.is_eof() { "cut off" } else { "malformed" }
            ))
        })
    }

    /// A null counts as absent.
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.members()
            .iter()
            .find(|(name, value)| **name == *key && *value != Self::Null)
            .map(|(_, value)| value)
    }

    pub fn require(&self, key: &str) -> Result<&Self> {
        self.get(key).ok_or_else(|| SheetError::Invalid(format!("\"{key}\" is missing")))
    }

    pub fn members(&self) -> &[(Box<str>, Self)] {
        if let Self::Object(members) = self { members } else { &[] }
    }

    /// The list under `key`, which may be absent.
    pub fn list(&self, key: &str) -> Result<&[Self]> {
        match self.get(key) {
            None => Ok(&[]),
            Some(Self::List(items)) => Ok(items),
            Some(_) => refuse!(Invalid, "\"{key}\" is not a list"),
        }
    }

    pub fn as_text(&self) -> Option<String> {
        match self {
            Self::Text(text) => Some(text.to_string()),
            Self::Number(number) => Some(number.to_string()),
            _ => None,
        }
    }

    pub fn text(&self, key: &str) -> Option<String> {
        self.get(key)?.as_text()
    }

    pub fn flag(&self, key: &str) -> Result<bool> {
        match self.get(key) {
            None => Ok(false),
            Some(&Self::Bool(flag)) => Ok(flag),
            Some(value) => match value.as_text().map(|text| text.to_lowercase()).as_deref() {
                Some("true" | "1") => Ok(true),
                Some("false" | "0") => Ok(false),
                _ => refuse!(Invalid, "\"{key}\" is not true or false"),
            },
        }
    }

    /// Aseprite itself writes some numbers as strings.
    pub fn number(&self, key: &str) -> Result<f64> {
        let number = match self.require(key)? {
            &Self::Number(number) => Some(number),
            Self::Text(text) => text.trim().parse().ok(),
            _ => None,
        };
        let number = number.filter(|number| number.abs() <= i32::MAX.into());
        number.ok_or_else(|| {
            SheetError::Invalid(format!("\"{key}\" is not a number of a sensible size"))
        })
    }

    pub fn integer<T: TryFrom<i64>>(&self, key: &str) -> Result<T> {
        let number = self.number(key)?;
        let whole = T::try_from(number as i64).ok().filter(|_| number.fract() == 0.0);
        whole.ok_or_else(|| SheetError::Invalid(format!("\"{key}\" cannot be {number}")))
    }

    pub fn numbers<const N: usize>(&self, keys: [&str; N]) -> Result<[f64; N]> {
        let mut numbers = [0.0; N];
        for (number, key) in numbers.iter_mut().zip(keys) {
            *number = self.number(key)?;
        }
        Ok(numbers)
    }
}

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_any(JsonVisitor)
    }
}

struct JsonVisitor;

macro_rules! visit {
    ($($name:ident($($value:ident: $type:ty)?) = $json:expr;)*) => {
        $(fn $name<E>(self $(, $value: $type)?) -> std::result::Result<Json, E> { Ok($json) })*
    };
}

impl<'de> Visitor<'de> for JsonVisitor {
    type Value = Json;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("JSON")
    }

    visit! {
        visit_unit() = Json::Null;
        visit_bool(flag: bool) = Json::Bool(flag);
        visit_i64(number: i64) = Json::Number(number as f64);
        visit_u64(number: u64) = Json::Number(number as f64);
        visit_f64(number: f64) = Json::Number(number);
        visit_str(text: &str) = Json::Text(text.into());
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> std::result::Result<Json, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose())
            .collect::<std::result::Result<_, _>>()
            .map(Json::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> std::result::Result<Json, A::Error> {
        std::iter::from_fn(|| members.next_entry().transpose())
            .collect::<std::result::Result<_, _>>()
            .map(Json::Object)
    }
}
