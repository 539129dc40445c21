//! Parses JSON one level at a time.
//!
//! Parsing a list or an object checks its whole syntax, but leaves each member as a slice of the
//! text until a reader asks for it. A layer of a million numbers therefore never becomes a million
//! values. Keys keep their order and their repeats, since a sheet's frames count in file order.

use crate::sheet::error::{Result, SheetError, quoted, refuse};
use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json_lenient::de::SliceRead;
pub(crate) use serde_json_lenient::value::RawValue;
use std::{borrow::Cow, fmt};

/// The most members of one list or object. At 40 bytes each, so many take 160 MiB.
const MAX_ITEMS: usize = 1 << 22;

/// The members of an object with their keys, or the items of a list with empty keys.
pub(crate) type Members<'a> = Vec<(Cow<'a, str>, &'a RawValue)>;

/// A parser for standard JSON, except that strings may hold unescaped line breaks and tabs, as
/// Aseprite's user data does.
fn parser(json: &str) -> serde_json_lenient::Deserializer<SliceRead<'_>> {
    let (replaces_bad_characters, allows_control_characters, allows_odd_escapes) =
        (false, true, false);
    let mut parser = serde_json_lenient::Deserializer::from_slice_with_options(
        json.as_bytes(),
        replaces_bad_characters,
        allows_control_characters,
        allows_control_characters,
        allows_odd_escapes,
        allows_odd_escapes,
    );
    parser.set_allow_comments(false);
    parser.set_ignore_trailing_commas(false);
    parser
}

fn explain(error: serde_json_lenient::Error) -> SheetError {
    match error {
        _ if error.is_eof() => SheetError::Invalid("the JSON is cut off".into()),
        // The visitors below are given only the types that they take, so this is `collect`'s error.
        _ if error.is_data() => SheetError::TooLarge(error.to_string()),
        _ => SheetError::Invalid(format!("the JSON is malformed: {error}")),
    }
}

/// Splits a JSON object or list into its members.
pub(crate) fn members(json: &str) -> Result<Members<'_>> {
    if !json.starts_with(['{', '[']) {
        refuse!(Invalid, "there is {} where a JSON list or object should be", quoted(json));
    }
    let mut parser = parser(json);
    let members = parser.deserialize_any(MembersVisitor).map_err(explain)?;
    parser.end().map(|()| members).map_err(explain)
}

/// A JSON string without its quotes and escapes, or any other value as it is written. Null gives
/// `None`.
pub(crate) fn scalar(value: &RawValue) -> Result<Option<Cow<'_, str>>> {
    Ok(match value.get() {
        "null" => None,
        text if text.starts_with('"') => {
            Some(Text::deserialize(&mut parser(text)).map_err(explain)?.0)
        }
        text => Some(text.into()),
    })
}

/// A JSON string, which is borrowed from the file unless it has escapes.
struct Text<'a>(Cow<'a, str>);

impl<'de> Deserialize<'de> for Text<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_str(TextVisitor)
    }
}

struct TextVisitor;

impl<'de> Visitor<'de> for TextVisitor {
    type Value = Text<'de>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_borrowed_str<E>(self, text: &'de str) -> std::result::Result<Self::Value, E> {
        Ok(Text(text.into()))
    }

    fn visit_str<E>(self, text: &str) -> std::result::Result<Self::Value, E> {
        Ok(Text(text.to_owned().into()))
    }
}

struct MembersVisitor;

/// Gathers members until `next` has no more, or the limit is passed.
fn collect<'a, E: de::Error>(
    mut next: impl FnMut() -> std::result::Result<Option<(Cow<'a, str>, &'a RawValue)>, E>,
) -> std::result::Result<Members<'a>, E> {
    let mut members = Vec::new();
    while let Some(member) = next()? {
        if members.len() == MAX_ITEMS {
            return Err(E::custom(format!(
                "a list or object has more than the limit of {MAX_ITEMS} items"
            )));
        }
        members.push(member);
    }
    Ok(members)
}

impl<'de> Visitor<'de> for MembersVisitor {
    type Value = Members<'de>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list or an object")
    }

    fn visit_seq<A: SeqAccess<'de>>(
        self,
        mut list: A,
    ) -> std::result::Result<Self::Value, A::Error> {
        collect(|| Ok(list.next_element()?.map(|item| ("".into(), item))))
    }

    fn visit_map<A: MapAccess<'de>>(
        self,
        mut object: A,
    ) -> std::result::Result<Self::Value, A::Error> {
        collect(|| Ok(object.next_entry()?.map(|(Text(key), value)| (key, value))))
    }
}
