//! Custom properties.

use super::reader::Reader;
use crate::asset::resolve;
use crate::level::error::{Result, within};
use crate::level::limits::{Budget, Total, deeper};
use crate::level::node::{Node, number};
use crate::level::properties::{Properties, Property, color};

impl Reader<'_, '_> {
    pub(super) fn properties(&mut self, owner: &Node, file: &str) -> Result<Properties> {
        let properties = properties(owner, file, 0, &self.draft.budget)?;
        self.draft.budget.spend(Total::Bytes, properties.bytes() as u64)?;
        Ok(properties)
    }
}

fn properties(owner: &Node, file: &str, depth: usize, budget: &Budget) -> Result<Properties> {
    // Before Tiled 1.2, JSON had them as one object.
    if let Some(object) = owner.raw("properties").filter(|value| value.get().starts_with('{'))
        && let Property::Class(members) = Property::from_json(object, depth, budget)?
    {
        return Ok(members);
    }
    let list = if let Node::Xml(_) = owner { owner.child("properties")? } else { None };
    let mut properties = Properties::default();
    for node in list.as_ref().unwrap_or(owner).children(&["property"], "properties")? {
        let node = node?;
        let name = node.string("name")?;
        let value = within("property", &name, || property(&node, file, depth, budget))?;
        properties.0.insert(name, value);
    }
    Ok(properties)
}

fn property(node: &Node, file: &str, depth: usize, budget: &Budget) -> Result<Property> {
    let text = node.text("value")?.unwrap_or(node.content());
    Ok(match (node.string("type")?.as_str(), node.raw("value")) {
        // JSON does not say what types the members of a class have.
        ("class" | "", Some(value)) => Property::from_json(value, depth, budget)?,
        ("class", None) => {
            Property::Class(properties(node, file, deeper(depth, "classes")?, budget)?)
        }
        ("list", _) => {
            let depth = deeper(depth, "lists")?;
            Property::List(
                node.children(&["item"], "value")?
                    .map(|item| property(&item?, file, depth, budget))
                    .collect::<Result<_>>()?,
            )
        }
        ("bool" | "int" | "float" | "color" | "file" | "object", _) if text.is_empty() => {
            Property::Null
        }
        ("bool", _) => Property::Bool(node.flag("value")?.unwrap_or(false)),
        ("int", _) => Property::Int(text.parse().or_else(|_| node.need("value"))?),
        ("float", _) => Property::Float(number("value", &text)?),
        ("color", _) => color(&text)?.map_or(Property::Null, Property::Color),
        ("file", _) => Property::File(resolve(file, &text)),
        ("object", _) if number("value", &text)? == 0.0 => Property::Null,
        ("object", _) => Property::Object(text.into_owned()),
        _ => Property::String(text.into_owned()),
    })
}
