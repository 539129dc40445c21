//! Custom properties, and the defaults of their classes.

use super::reader::Reader;
use crate::asset::resolve;
use crate::level::error::{Result, within};
use crate::level::limits::{Total, deeper};
use crate::level::node::{Node, number};
use crate::level::properties::{Properties, Property, color};
use crate::sheet::syntax::json::{self, RawValue};

/// The nodes of the properties of `owner`.
pub(super) fn nodes_of<'n>(owner: &Node<'n>) -> Result<Vec<Node<'n>>> {
    let list = if let Node::Xml(_) = owner { owner.child("properties")? } else { None };
    Ok(list
        .as_ref()
        .unwrap_or(owner)
        .children(&["property"], "properties")?
        .collect::<Result<_, _>>()?)
}

impl Reader<'_, '_> {
    /// The properties that `owner` sets itself.
    pub(super) fn properties(&mut self, owner: &Node, file: &str) -> Result<Properties> {
        let properties = self.members(owner, file, 0)?;
        self.draft.budget.spend(Total::Bytes, properties.bytes() as u64)?;
        Ok(properties)
    }

    /// Adds the members of `class` that `properties` lack, and then does the same for each value of a class among them.
    pub(super) fn add_defaults(
        &mut self,
        properties: &mut Properties,
        class: &str,
        depth: usize,
    ) -> Result<()> {
        if !class.is_empty() {
            self.learn(class, depth)?;
            self.draft.budget.spend(Total::Bytes, self.defaults[class].bytes() as u64)?;
            properties.inherit(&self.defaults[class]);
        }
        properties.values.values_mut().try_for_each(|value| self.complete(value, depth))
    }

    fn complete(&mut self, value: &mut Property, depth: usize) -> Result<()> {
        match value {
            Property::Class(members) => {
                let class = members.class.take().unwrap_or_default();
                self.add_defaults(members, &class, depth)
            }
            Property::List(items) => {
                items.iter_mut().try_for_each(|item| self.complete(item, depth))
            }
            _ => Ok(()),
        }
    }

    /// Reads the defaults of a class, once. One that no project defines has none.
    fn learn(&mut self, class: &str, depth: usize) -> Result<()> {
        if !self.defaults.contains_key(class) {
            let mut defaults = Properties::default();
            if let Some((project, members)) = self.class_named(class)? {
                let nodes = json::members(&members)?
                    .into_iter()
                    .map(|member| Node::of(member.1))
                    .collect::<Result<_, _>>()?;
                let depth = deeper(depth, "classes")?;
                defaults = within("class", class, || self.read_all(nodes, &project, depth))?;
                self.add_defaults(&mut defaults, "", depth)?;
            }
            self.defaults.insert(class.into(), defaults);
        }
        Ok(())
    }

    fn members(&mut self, owner: &Node, file: &str, depth: usize) -> Result<Properties> {
        // Before Tiled 1.2, JSON had them as one object.
        if let Some(object) = owner.raw("properties").filter(|value| value.get().starts_with('{'))
            && let Property::Class(members) =
                Property::from_json(object, depth, &self.draft.budget)?
        {
            return Ok(members);
        }
        self.read_all(nodes_of(owner)?, file, depth)
    }

    fn read_all(&mut self, nodes: Vec<Node>, file: &str, depth: usize) -> Result<Properties> {
        let mut properties = Properties::default();
        for node in nodes {
            let name = node.string("name")?;
            let value = within("property", &name, || self.property(&node, file, depth))?;
            properties.values.insert(name, value);
        }
        Ok(properties)
    }

    fn property(&mut self, node: &Node, file: &str, depth: usize) -> Result<Property> {
        let text = node.text("value")?.unwrap_or(node.content());
        Ok(match (node.string("type")?.as_str(), node.raw("value")) {
            ("", Some(value)) => self.untyped(value, file, depth)?,
            ("class", value) => {
                // A project spells this key in its own way.
                let class =
                    node.text("propertytype")?.or(node.text("propertyType")?).unwrap_or_default();
                let mut members =
                    match value.map(|value| self.untyped(value, file, depth)).transpose()? {
                        Some(Property::Class(members)) => members,
                        Some(other) => return Ok(other),
                        None => self.members(node, file, deeper(depth, "classes")?)?,
                    };
                if value.is_some() && !class.is_empty() {
                    self.learn(&class, depth)?;
                    give_types(&mut members, &self.defaults[&*class], file)?;
                }
                members.class = Some(class.into());
                Property::Class(members)
            }
            ("list", _) => {
                let (depth, items) = (deeper(depth, "lists")?, node.children(&["item"], "value")?);
                Property::List(
                    items.map(|item| self.property(&item?, file, depth)).collect::<Result<_>>()?,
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

    /// JSON does not say what types the members of a class have. The items of a list in one do have theirs.
    fn untyped(&mut self, value: &RawValue, file: &str, depth: usize) -> Result<Property> {
        if !value.get().starts_with(['{', '[']) {
            return Property::from_json(value, depth, &self.draft.budget);
        }
        self.draft.budget.check(Total::Bytes, value.get().len() as u64 * 64)?;
        let (depth, members) = (deeper(depth, "values")?, json::members(value.get())?.into_iter());
        if value.get().starts_with('{') {
            let members = members
                .map(|(name, value)| Ok((name.into_owned(), self.untyped(value, file, depth)?)));
            return Ok(Property::Class(Properties::of(members.collect::<Result<_>>()?)));
        }
        let items = members.map(|(_, item)| match Node::of(item) {
            Ok(node) if node.raw("type").is_some() => self.property(&node, file, depth),
            _ => self.untyped(item, file, depth),
        });
        Ok(Property::List(items.collect::<Result<_>>()?))
    }
}

/// Gives the members that came from JSON the types of their defaults.
fn give_types(members: &mut Properties, defaults: &Properties, file: &str) -> Result<()> {
    for (name, own) in &mut members.values {
        match (&mut *own, defaults.get(name)) {
            (Property::Int(whole), Some(Property::Float(_))) => {
                *own = Property::Float(*whole as f64)
            }
            (Property::String(text), Some(Property::Color(_))) => {
                *own = color(text)?.map_or(Property::Null, Property::Color)
            }
            (Property::String(text), Some(Property::File(_))) => {
                *own = Property::File(resolve(file, text))
            }
            (Property::Class(members), Some(Property::Class(defaults))) => {
                give_types(members, defaults, file)?
            }
            _ => {}
        }
    }
    Ok(())
}
