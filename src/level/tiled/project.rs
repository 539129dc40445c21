//! Finds a map's project, in which Tiled keeps the members of each class and their defaults.

use super::reader::{Classes, Reader};
use crate::asset::resolve;
use crate::level::error::{Result, quoted, refuse, within};
use crate::level::node;

impl Reader<'_, '_> {
    /// The project that defines a class, and the JSON of that definition. The project is read when the first class is asked for, so a
    /// damaged one refuses only the maps that it could matter to.
    pub(super) fn class_named(&mut self, class: &str) -> Result<Option<(String, String)>> {
        if self.classes.is_none() {
            self.classes = Some(self.read_classes());
        }
        match self
            .classes
            .as_ref()
            .expect("it has just been read")
            .as_ref()
            .map_err(Clone::clone)?
            .get(class)
            .map(Vec::as_slice)
        {
            Some([(first, _), (second, _), ..]) => refuse!(
                Invalid,
                "{first} and {second} differ about the class {}: give the map a file property `project` that names one",
                quoted(class)
            ),
            found => Ok(found.and_then(<[_]>::first).cloned()),
        }
    }

    fn read_classes(&mut self) -> Result<Classes> {
        let mut classes = Classes::new();
        for project in self.projects() {
            within("project", &project, || {
                node::parse(self.draft.read(&project)?, |root| {
                    for kind in root.list("propertyTypes")? {
                        let kind = kind?;
                        let Some(members) = kind.raw("members") else { continue };
                        let known = classes.entry(kind.string("name")?).or_default();
                        if known.len() < 2 && known.iter().all(|(_, other)| other != members.get())
                        {
                            known.push((project.clone(), members.get().into()));
                        }
                    }
                    Ok(())
                })
            })?;
        }
        Ok(classes)
    }

    /// The one that the map names, or else those in the nearest folder that has any, from the map's own up to the root.
    fn projects(&mut self) -> Vec<String> {
        if let Some(named) = &self.project {
            return vec![named.clone()];
        }
        let mut inside = self.file;
        loop {
            let files = self.draft.files_beside(inside).unwrap_or_default();
            // A name that starts with a dot is what macOS leaves beside a file on another system's disk.
            let projects = files
                .iter()
                .filter(|name| name.ends_with(".tiled-project") && !name.starts_with("._"));
            let projects: Vec<_> = projects.map(|name| resolve(inside, name)).collect();
            match inside.rsplit_once('/') {
                Some((folder, _)) if projects.is_empty() => inside = folder,
                _ => return projects,
            }
        }
    }
}
