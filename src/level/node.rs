//! An XML element or a JSON object, read the same way, since Tiled's two formats mostly share their names.
//!
//! JSON is parsed one level at a time and the rest left as text, so a layer of a million numbers never becomes a million values.

use super::LevelError;
use super::error::{Result, quoted, refuse};
use super::limits::MAX_ITEMS;
use glam::Vec2;
use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use std::{borrow::Cow, fmt};

/// No coordinate or size is larger, so sums and products of them are finite.
const LARGEST: f64 = 1e9;

#[derive(Clone, Debug)]
pub(super) enum Node<'a> {
    Xml(roxmltree::Node<'a, 'a>),
    Json(Members<'a>),
}

/// Those of an object with their keys, or of a list with empty ones.
pub(super) type Members<'a> = Vec<(Cow<'a, str>, &'a RawValue)>;

/// Gives `read` the root of a file, whose format is told by its content.
pub(super) fn parse<T>(text: &str, read: impl FnOnce(Node) -> Result<T>) -> Result<T> {
    match text.bytes().next() {
        Some(b'{') => read(Node::Json(members(text)?)),
        Some(b'<') => {
            // The parser makes room by these counts before it reads anything.
            let count = |wanted: u8| text.bytes().filter(|&byte| byte == wanted).count();
            if count(b'<') > MAX_ITEMS || count(b'=') > 2 * MAX_ITEMS {
                refuse!(
                    TooLarge,
                    "it has more than the limit of {MAX_ITEMS} XML tags, or twice that many attributes"
                );
            }
            if text.contains("<!ENTITY") {
                refuse!(Unsupported, "it declares XML entities");
            }
            let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
            match roxmltree::Document::parse_with_options(text, options) {
                Ok(document) => read(Node::Xml(document.root_element())),
                Err(
                    roxmltree::Error::UnexpectedEndOfStream | roxmltree::Error::UnclosedRootNode,
                ) => refuse!(Invalid, "the XML is cut off"),
                Err(_) if !text.trim_end().ends_with('>') => refuse!(Invalid, "the XML is cut off"),
                Err(error) => refuse!(Invalid, "the XML is not well formed: {error}"),
            }
        }
        Some(_) => refuse!(Invalid, "it is neither XML nor a JSON object"),
        None => refuse!(Invalid, "it is empty"),
    }
}

/// Those of a JSON object or list.
pub(super) fn members(json: &str) -> Result<Members<'_>> {
    let mut reader = serde_json::Deserializer::from_str(json);
    let members =
        reader.deserialize_any(MembersVisitor).and_then(|members| reader.end().map(|()| members));
    members.map_err(|error| match error.is_eof() {
        true => LevelError::Invalid("the JSON is cut off".into()),
        false => LevelError::Invalid(format!("the JSON is not right: {error:.300}")),
    })
}

/// A JSON string without its quotes, or any other value as it is written. `None` for null.
pub(super) fn scalar(value: &RawValue) -> Result<Option<Cow<'_, str>>> {
    match value.get() {
        "null" => Ok(None),
        text if text.starts_with('"') => match serde_json::from_str(text) {
            Ok(Text(text)) => Ok(Some(text)),
            Err(error) => refuse!(Invalid, "the JSON is not right: {error}"),
        },
        text => Ok(Some(text.into())),
    }
}

pub(super) fn number(what: &str, text: &str) -> Result<f64> {
    match text.trim().parse::<f64>() {
        Ok(number) if number.is_finite() => Ok(number),
        _ => refuse!(Invalid, "`{what}` is {}, which is not a number", quoted(text)),
    }
}

pub(super) fn coordinate(what: &str, text: &str) -> Result<f32> {
    match number(what, text)? {
        number if number.abs() <= LARGEST => Ok(number as f32),
        number => refuse!(TooLarge, "`{what}` is {number:e}, over the limit of {LARGEST:e}"),
    }
}

impl<'a> Node<'a> {
    pub fn of(value: &'a RawValue) -> Result<Self> {
        if !value.get().starts_with('{') {
            refuse!(Invalid, "there is {} where a JSON object should be", quoted(value.get()));
        }
        members(value.get()).map(Self::Json)
    }

    /// An element's name, or an object's `type`.
    pub fn kind(&self) -> Result<Cow<'a, str>> {
        match self {
            Self::Xml(element) => Ok(element.tag_name().name().into()),
            Self::Json(_) => Ok(self.text("type")?.unwrap_or_default()),
        }
    }

    /// A JSON member that is not null.
    pub fn raw(&self, key: &str) -> Option<&'a RawValue> {
        let Self::Json(members) = self else { return None };
        members
            .iter()
            .rev()
            .find(|member| member.0 == key)
            .map(|member| member.1)
            .filter(|value| value.get() != "null")
    }

    /// An attribute or a member.
    pub fn text(&self, key: &str) -> Result<Option<Cow<'a, str>>> {
        match self {
            Self::Xml(element) => Ok(element.attribute(key).map(Cow::from)),
            Self::Json(_) => self.raw(key).map_or(Ok(None), scalar),
        }
    }

    /// Empty if it is absent.
    pub fn string(&self, key: &str) -> Result<String> {
        Ok(self.text(key)?.unwrap_or_default().into_owned())
    }

    /// An element's text, which comments may have cut into pieces.
    pub fn content(&self) -> Cow<'a, str> {
        let Self::Xml(element) = self else { return "".into() };
        let mut pieces =
            element.children().filter(|child| child.is_text()).filter_map(|child| child.text());
        let first = Cow::from(pieces.next().unwrap_or_default());
        pieces.fold(first, |all, piece| all + piece)
    }

    pub fn float(&self, key: &str) -> Result<Option<f32>> {
        self.text(key)?.map(|text| coordinate(key, &text)).transpose()
    }

    pub fn point(&self, [x, y]: [&str; 2], default: Vec2) -> Result<Vec2> {
        Ok(Vec2::new(self.float(x)?.unwrap_or(default.x), self.float(y)?.unwrap_or(default.y)))
    }

    /// A JSON list of this many numbers, which has to be there.
    pub fn floats<const N: usize>(&self, key: &str) -> Result<[f32; N]> {
        let items = self.raw(key).map_or(Ok(Vec::new()), |list| members(list.get()))?;
        let numbers: Vec<_> =
            items.iter().map(|item| coordinate(key, item.1.get())).collect::<Result<_>>()?;
        numbers
            .try_into()
            .map_err(|_| LevelError::Invalid(format!("`{key}` is not a list of {N} numbers")))
    }

    pub fn whole<T: TryFrom<i64>>(&self, key: &str) -> Result<Option<T>> {
        let Some(text) = self.text(key)? else { return Ok(None) };
        let number = number(key, &text)?;
        match T::try_from(number as i64) {
            Ok(whole) if number.fract() == 0.0 => Ok(Some(whole)),
            _ => refuse!(Invalid, "`{key}` cannot be {}", quoted(&text)),
        }
    }

    /// As [`whole`](Self::whole), for one that has to be there.
    pub fn need<T: TryFrom<i64>>(&self, key: &str) -> Result<T> {
        self.whole(key)?.ok_or_else(|| LevelError::Invalid(format!("`{key}` is missing")))
    }

    pub fn flag(&self, key: &str) -> Result<Option<bool>> {
        match self.text(key)?.as_deref() {
            None => Ok(None),
            Some("1" | "true") => Ok(Some(true)),
            Some("0" | "false") => Ok(Some(false)),
            Some(text) => {
                refuse!(Invalid, "`{key}` is {}, which is neither true nor false", quoted(text))
            }
        }
    }

    /// The first element, or the object, of this name.
    pub fn child(&self, key: &str) -> Result<Option<Self>> {
        match self {
            Self::Xml(element) => {
                Ok(element.children().find(|child| child.has_tag_name(key)).map(Self::Xml))
            }
            Self::Json(_) => self.raw(key).map(Self::of).transpose(),
        }
    }

    /// The elements with any of these names, or the objects in the list `key`.
    pub fn children(
        &self,
        tags: &'static [&str],
        key: &str,
    ) -> Result<impl DoubleEndedIterator<Item = Result<Self>> + use<'a>> {
        let elements = if let Self::Xml(element) = self { Some(element.children()) } else { None };
        let elements =
            elements.into_iter().flatten().filter(|child| tags.contains(&child.tag_name().name()));
        let items = self.raw(key).map_or(Ok(Vec::new()), |list| members(list.get()))?;
        Ok(elements
            .map(|element| Ok(Self::Xml(element)))
            .chain(items.into_iter().map(|item| Self::of(item.1))))
    }

    /// The objects in the JSON list `key`.
    pub fn list(
        &self,
        key: &str,
    ) -> Result<impl DoubleEndedIterator<Item = Result<Self>> + use<'a>> {
        self.children(&[], key)
    }
}

/// A string that is borrowed unless it has escapes.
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

fn collect<'a, E: de::Error>(
    mut next: impl FnMut() -> std::result::Result<Option<(Cow<'a, str>, &'a RawValue)>, E>,
) -> std::result::Result<Members<'a>, E> {
    let mut members = Vec::new();
    while let Some(member) = next()? {
        if members.len() == MAX_ITEMS {
            return Err(E::custom(format!("a list has more than the limit of {MAX_ITEMS} items")));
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

/// The whole numbers in CSV or a JSON list.
pub(super) fn numbers(text: &str) -> impl Iterator<Item = Result<u32>> {
    let text = text.trim().trim_start_matches('[').trim_end_matches(']');
    text.split([',', '\n']).map(str::trim_ascii).filter(|item| !item.is_empty()).map(|item| {
        // Some writers make every number a float, or keep a tile's top bit as a sign.
        let loosely = || {
            item.parse::<f64>().ok().filter(|number| {
                number.fract() == 0.0 && (i32::MIN.into()..=u32::MAX.into()).contains(number)
            })
        };
        let number = item.parse().ok().or_else(|| loosely().map(|number| number as i64 as u32));
        number.ok_or_else(|| {
            LevelError::Invalid(format!("{} is not the number of a tile", quoted(item)))
        })
    })
}
