//! The values that an editor lets a designer attach to things.

use super::error::{Result, quoted, refuse};
use super::limits::{Budget, Total, deeper};
use super::node;
use crate::sheet::syntax::json::{self, RawValue};
use glam::Vec2;
use std::collections::BTreeMap;

/// A custom property in Tiled, or a field in LDtk.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Property {
    /// A value that has been left empty.
    Null,
    /// True or false.
    Bool(bool),
    /// A whole number.
    Int(i64),
    /// Any other number.
    Float(f64),
    /// Text, or the name of an enum's value.
    String(String),
    /// Red, green, blue and alpha.
    Color([u8; 4]),
    /// A file, named as [`Assets`](crate::Assets) takes it.
    File(String),
    /// The [`id`](crate::LevelObject::id) of an object. [`Level::level_of`](crate::Level::level_of) says which level that is in.
    Object(String),
    /// A place in the level: the middle of the cell that was picked.
    Point(Vec2),
    /// An array.
    List(Vec<Property>),
    /// The members of a class. Tiled keeps its defaults in the project, so without that it has only those that differ.
    Class(Properties),
}

/// [`Property`] values by name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Properties {
    pub(super) values: BTreeMap<String, Property>,
    /// While a Tiled map is being read, the class whose defaults these have yet to be given. That comes last, after all that they inherit.
    pub(super) class: Option<Box<str>>,
}

impl Properties {
    pub(super) fn of(values: BTreeMap<String, Property>) -> Self {
        Self { values, class: None }
    }

    /// The property with this name.
    pub fn get(&self, name: &str) -> Option<&Property> {
        self.values.get(name)
    }

    /// Every property, in order of name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Property)> {
        self.values.iter().map(|(name, value)| (name.as_str(), value))
    }

    /// The value of this property, if it is an integer or a float.
    pub fn number(&self, name: &str) -> Option<f64> {
        match *self.get(name)? {
            Property::Int(number) => Some(number as f64),
            Property::Float(number) => Some(number),
            _ => None,
        }
    }

    /// The value of this property, if it is text, a file or an object's id.
    pub fn text(&self, name: &str) -> Option<&str> {
        match self.get(name)? {
            Property::String(text) | Property::File(text) | Property::Object(text) => Some(text),
            _ => None,
        }
    }

    /// Whether this property is there, and is not null, false or zero, nor the text `false` or `0`.
    pub fn is_set(&self, name: &str) -> bool {
        !matches!(self.get(name), None | Some(Property::Null | Property::Bool(false)))
            && self.number(name) != Some(0.0)
            && !self
                .text(name)
                .is_some_and(|text| text == "0" || text.eq_ignore_ascii_case("false"))
    }

    /// Copies the properties of `base` that these lack, and likewise the members inside each class.
    pub(super) fn inherit(&mut self, base: &Self) {
        for (name, value) in &base.values {
            match (self.values.get_mut(name), value) {
                (None, _) => _ = self.values.insert(name.clone(), value.clone()),
                (Some(Property::Class(own)), Property::Class(base)) => own.inherit(base),
                _ => {}
            }
        }
    }

    /// About how much memory they take.
    pub(super) fn bytes(&self) -> usize {
        /// The size of a `BTreeMap`'s first node, which has room for several entries.
        const NODE: usize = 640;
        self.values.iter().map(|(name, value)| name.len() + 2 * value.bytes()).sum::<usize>()
            + if self.values.is_empty() { 0 } else { NODE }
    }
}

impl Property {
    /// Converts a JSON value by its JSON type alone.
    pub(super) fn from_json(value: &RawValue, depth: usize, budget: &Budget) -> Result<Self> {
        let text = value.get();
        if !text.starts_with(['{', '[']) {
            return Ok(match (text, json::scalar(value)?) {
                (_, None) => Self::Null,
                ("true" | "false", _) => Self::Bool(text == "true"),
                (_, Some(string)) if text.starts_with('"') => Self::String(string.into_owned()),
                _ => text
                    .parse()
                    .map(Self::Int)
                    .or_else(|_| node::number("value", text).map(Self::Float))?,
            });
        }
        // As little as `1,` becomes a whole `Property`, so check the worst case before parsing.
        budget.check(Total::Bytes, text.len() as u64 * 64)?;
        let depth = deeper(depth, "values")?;
        let members = json::members(text)?
            .into_iter()
            .map(|(key, value)| Ok((key.into_owned(), Self::from_json(value, depth, budget)?)));
        Ok(match text.starts_with('{') {
            true => Self::Class(Properties::of(members.collect::<Result<_>>()?)),
            false => Self::List(members.map(|member| Ok(member?.1)).collect::<Result<_>>()?),
        })
    }

    pub(super) fn bytes(&self) -> usize {
        size_of::<Self>()
            + match self {
                Self::String(text) | Self::File(text) | Self::Object(text) => text.len(),
                Self::List(items) => items.iter().map(Self::bytes).sum(),
                Self::Class(members) => members.bytes(),
                _ => 0,
            }
    }
}

/// Parses `#AARRGGBB`, `#RRGGBB` or `#RGB`, with or without the `#`. Empty text gives `None`.
pub(super) fn color(text: &str) -> Result<Option<[u8; 4]>> {
    let digits = text.trim().trim_start_matches('#');
    match (digits.len(), u32::from_str_radix(digits, 16).map(u32::to_be_bytes)) {
        (0, _) => Ok(None),
        (3, Ok([_, _, red, rest])) => Ok(Some([red * 17, (rest >> 4) * 17, (rest & 15) * 17, 255])),
        (6, Ok([_, red, green, blue])) => Ok(Some([red, green, blue, 255])),
        (8, Ok([alpha, red, green, blue])) => Ok(Some([red, green, blue, alpha])),
        _ => refuse!(Invalid, "{} is not a colour", quoted(text)),
    }
}
