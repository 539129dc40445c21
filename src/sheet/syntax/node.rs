//! An XML element or a JSON object, read through the same calls, since Tiled's two formats mostly
//! share their names.
//!
//! Values are parsed from their text when they are asked for. A number may therefore be written as
//! a string, as Aseprite does with `repeat` and `scale`.

use super::json::{self, Members, RawValue};
use crate::sheet::error::{Result, SheetError, quoted, refuse};
use std::borrow::Cow;

/// The largest coordinate, size or duration. It fits an `i32`, and products of two are finite as `f32`.
const LARGEST: f64 = 1e9;

#[derive(Clone, Debug)]
pub(crate) enum Node<'a> {
    Xml(roxmltree::Node<'a, 'a>),
    Json(Members<'a>),
}

/// Parses any finite number. An error calls it `what`.
pub(crate) fn number(what: &str, text: &str) -> Result<f64> {
    match text.trim().parse::<f64>() {
        Ok(number) if number.is_finite() => Ok(number),
        _ => refuse!(Invalid, "\"{what}\" is {}, which is not a number", quoted(text)),
    }
}

/// Parses a number whose magnitude is at most [`LARGEST`].
pub(crate) fn bounded(what: &str, text: &str) -> Result<f64> {
    match number(what, text)? {
        number if number.abs() <= LARGEST => Ok(number),
        number => refuse!(TooLarge, "\"{what}\" is {number:e}, over the limit of {LARGEST:e}"),
    }
}

/// Converts the items of a JSON list to exactly `N` [`bounded`] numbers.
pub(crate) fn array<const N: usize>(what: &str, items: Members) -> Result<[f64; N]> {
    let numbers = items.iter().map(|item| bounded(what, item.1.get()));
    (numbers.collect::<Result<Vec<_>>>()?.try_into())
        .map_err(|_| SheetError::Invalid(format!("\"{what}\" is not a list of {N} numbers")))
}

/// Unwraps the value of `key`, or says that the key is missing.
pub(crate) fn required<T>(key: &str, value: Option<T>) -> Result<T> {
    value.ok_or_else(|| SheetError::Invalid(format!("\"{key}\" is missing")))
}

impl<'a> Node<'a> {
    /// Stands for an object that a file has left out.
    pub const EMPTY: Self = Self::Json(Vec::new());

    /// Parses a JSON value that has to be an object.
    pub fn of(value: &'a RawValue) -> Result<Self> {
        if !value.get().starts_with('{') {
            refuse!(Invalid, "there is {} where a JSON object should be", quoted(value.get()));
        }
        json::members(value.get()).map(Self::Json)
    }

    /// The unparsed JSON member `key`. Null counts as absent, and the last of repeated keys wins.
    pub fn raw(&self, key: &str) -> Option<&'a RawValue> {
        let Self::Json(members) = self else { return None };
        let (_, value) = members.iter().rfind(|member| member.0 == key)?;
        Some(*value).filter(|value| value.get() != "null")
    }

    /// The members of the JSON list or object `key`, or none if it is absent.
    pub fn items(&self, key: &str) -> Result<Members<'a>> {
        self.raw(key).map_or(Ok(Vec::new()), |list| json::members(list.get()))
    }

    /// The text of the attribute or member `key`.
    pub fn text(&self, key: &str) -> Result<Option<Cow<'a, str>>> {
        match self {
            Self::Xml(element) => Ok(element.attribute(key).map(Cow::from)),
            Self::Json(_) => self.raw(key).map_or(Ok(None), json::scalar),
        }
    }

    /// The text of `key`, or an empty string if it is absent.
    pub fn string(&self, key: &str) -> Result<String> {
        Ok(self.text(key)?.unwrap_or_default().into_owned())
    }

    /// The [`bounded`] number under `key`.
    pub fn number(&self, key: &str) -> Result<Option<f64>> {
        self.text(key)?.map(|text| bounded(key, &text)).transpose()
    }

    /// The number under each of `keys`, all of which have to be there.
    pub fn numbers<const N: usize>(&self, keys: [&str; N]) -> Result<[f64; N]> {
        let mut numbers = [0.0; N];
        for (number, key) in numbers.iter_mut().zip(keys) {
            *number = required(key, self.number(key)?)?;
        }
        Ok(numbers)
    }

    /// The whole number under `key`, which has to fit a `T`. Some writers spell 2 as `2.0`.
    pub fn whole<T: TryFrom<i64>>(&self, key: &str) -> Result<Option<T>> {
        let Some(text) = self.text(key)? else { return Ok(None) };
        let number = number(key, &text)?;
        match T::try_from(number as i64) {
            Ok(whole) if number.fract() == 0.0 => Ok(Some(whole)),
            _ => refuse!(Invalid, "\"{key}\" cannot be {}", quoted(&text)),
        }
    }

    /// As [`whole`](Self::whole), for a key that has to be there.
    pub fn need<T: TryFrom<i64>>(&self, key: &str) -> Result<T> {
        required(key, self.whole(key)?)
    }

    /// The boolean under `key`, written as a word or as 0 or 1.
    pub fn flag(&self, key: &str) -> Result<Option<bool>> {
        let Some(text) = self.text(key)? else { return Ok(None) };
        match text.to_lowercase().as_str() {
            "1" | "true" => Ok(Some(true)),
            "0" | "false" => Ok(Some(false)),
            _ => {
                refuse!(Invalid, "\"{key}\" is {}, which is neither true nor false", quoted(&text))
            }
        }
    }

    /// The first child element called `key`, or the JSON object under `key`.
    pub fn child(&self, key: &str) -> Result<Option<Self>> {
        match self {
            Self::Xml(element) => {
                Ok(element.children().find(|child| child.has_tag_name(key)).map(Self::Xml))
            }
            Self::Json(_) => self.raw(key).map(Self::of).transpose(),
        }
    }

    /// The child elements that have any of the names `tags`, or the objects in the JSON list `key`.
    pub fn children(
        &self,
        tags: &'static [&str],
        key: &str,
    ) -> Result<impl DoubleEndedIterator<Item = Result<Self>> + use<'a>> {
        let elements = if let Self::Xml(element) = self { Some(element.children()) } else { None };
        let elements =
            elements.into_iter().flatten().filter(|child| tags.contains(&child.tag_name().name()));
        Ok(elements
            .map(|element| Ok(Self::Xml(element)))
            .chain(self.items(key)?.into_iter().map(|item| Self::of(item.1))))
    }

    /// The objects in the JSON list `key`.
    pub fn list(
        &self,
        key: &str,
    ) -> Result<impl DoubleEndedIterator<Item = Result<Self>> + use<'a>> {
        self.children(&[], key)
    }
}
