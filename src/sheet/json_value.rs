//! JSON that keeps its keys in file order, repeats included, and is lenient about how it was saved.

use super::error::{Result, SheetError, refuse};
use super::limits::MAX_JSON_BYTES;
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use std::fmt;

#[derive(Debug, PartialEq)]
pub(super) enum Json {
    Null,
    Bool(bool),
    Number(f64),
    Text(String),
    List(Vec<Self>),
    Object(Vec<(String, Self)>),
}

/// UTF-8, or UTF-16 as Windows tools save it. Failing those, Latin-1: only names can suffer.
fn decode(file: &[u8]) -> String {
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&file.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
    };
    match file {
        [0xFF, 0xFE, ..] | [1..=255, 0, ..] => utf16(u16::from_le_bytes),
        [0xFE, 0xFF, ..] | [0, 1..=255, ..] => utf16(u16::from_be_bytes),
        _ => str::from_utf8(file)
            .map_or_else(|_| file.iter().copied().map(char::from).collect(), str::to_owned),
    }
}

impl Json {
    pub fn parse(file: &[u8]) -> Result<Self> {
        if file.len() > MAX_JSON_BYTES {
            refuse!(
                TooLarge,
                "it is {} bytes, over the limit of {MAX_JSON_BYTES} for JSON",
                file.len()
            );
        }
        let text = decode(file);
        let text = text
            .trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\0' | '\u{1a}'));
        if text.is_empty() {
            refuse!(Invalid, "it is empty");
        }
        if !text.starts_with('{') {
            refuse!(Invalid, "it is not a PNG image, an Aseprite file or a JSON sheet");
        }
        serde_json::from_str(text).map_err(|error| {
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
            .find(|(name, value)| name == key && *value != Self::Null)
            .map(|(_, value)| value)
    }

    pub fn require(&self, key: &str) -> Result<&Self> {
        self.get(key).ok_or_else(|| SheetError::Invalid(format!("\"{key}\" is missing")))
    }

    pub fn members(&self) -> &[(String, Self)] {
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
            Self::Text(text) => Some(text.clone()),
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

    pub fn integers<T: TryFrom<i64>>(&self, [first, second]: [&str; 2]) -> Result<[T; 2]> {
        Ok([self.integer(first)?, self.integer(second)?])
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
        visit_str(text: &str) = Json::Text(text.to_owned());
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
