//! What levels need of a [`Node`] beyond what sheets do.

use super::error::{LevelError, Result, quoted, refuse};
use super::limits::{MAX_FILE_BYTES, MAX_XML_TAGS};
pub(super) use crate::sheet::syntax::node::{Node, bounded, number};
use crate::sheet::syntax::{json, node, text, xml};
use glam::Vec2;
use std::borrow::Cow;

/// Decodes and parses a file, and gives `read` its root. The first character tells XML from JSON.
pub(super) fn parse<T>(file: Vec<u8>, read: impl FnOnce(Node) -> Result<T>) -> Result<T> {
    let text = text::decode(&file, MAX_FILE_BYTES)?;
    drop(file);
    match text.as_bytes()[0] {
        b'{' => read(Node::Json(json::members(&text)?)),
        b'<' => read(Node::Xml(xml::parse(&text, MAX_XML_TAGS, 2 * MAX_XML_TAGS)?.root_element())),
        _ => refuse!(Invalid, "it is neither XML nor a JSON object"),
    }
}

impl<'a> Node<'a> {
    /// An element's name, or an object's `type`.
    pub(super) fn kind(&self) -> Result<Cow<'a, str>> {
        match self {
            Self::Xml(element) => Ok(element.tag_name().name().into()),
            Self::Json(_) => Ok(self.text("type")?.unwrap_or_default()),
        }
    }

    /// An element's text, joined up where comments have cut it into pieces.
    pub(super) fn content(&self) -> Cow<'a, str> {
        let Self::Xml(element) = self else { return "".into() };
        let mut pieces =
            element.children().filter(|child| child.is_text()).filter_map(|child| child.text());
        let first = Cow::from(pieces.next().unwrap_or_default());
        pieces.fold(first, |all, piece| all + piece)
    }

    pub(super) fn float(&self, key: &str) -> Result<Option<f32>> {
        Ok(self.number(key)?.map(|number| number as f32))
    }

    /// The numbers under two keys. An absent one is taken from `default`.
    pub(super) fn point(&self, [x, y]: [&str; 2], default: Vec2) -> Result<Vec2> {
        Ok(Vec2::new(self.float(x)?.unwrap_or(default.x), self.float(y)?.unwrap_or(default.y)))
    }

    /// The items of the JSON list `key` as text.
    pub(super) fn strings(&self, key: &str) -> Result<Vec<String>> {
        self.items(key)?
            .into_iter()
            .map(|item| Ok(json::scalar(item.1)?.unwrap_or_default().into_owned()))
            .collect()
    }

    /// The JSON list of `N` numbers under `key`, which has to be there.
    pub(super) fn floats<const N: usize>(&self, key: &str) -> Result<[f32; N]> {
        Ok(node::array(key, self.items(key)?)?.map(|number| number as f32))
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
