//! A list of all the members of structs and entries of maps in one saved value, which the decoder fills as it reads.

use super::shape::{hash_name, mix};

/// One member, or one entry.
#[derive(Clone, Copy)]
pub(super) struct Member<'a> {
    /// Empty for a key that is not text.
    pub name: &'a str,
    /// A hash of its name and those of the members that it is inside. The items of a list have the same paths.
    pub path: u64,
    /// The member that it is inside.
    pub parent: Option<usize>,
    /// The first member of its own struct or map.
    pub first_sibling: usize,
    /// In a first member, a hash of the names of all its siblings and of its own value if that is text. That tells apart the
    /// variants of an untagged enum, and those of a tagged one.
    pub kind: u64,
}

#[derive(Default)]
pub(super) struct Census<'a> {
    /// In the order in which they were saved.
    pub members: Vec<Member<'a>>,
    /// The member whose value is being read.
    pub inside: Option<usize>,
    /// The member whose value the decoder is to replace with nonsense.
    pub to_spoil: Option<usize>,
}

impl<'a> Census<'a> {
    /// Adds the member whose value is next. `text` is that value, or empty if it is not text.
    pub fn enter(&mut self, name: &'a str, text: &str, first_sibling: &mut Option<usize>) {
        let (index, parent) = (self.members.len(), self.inside);
        let path = mix(parent.map_or(0, |parent| self.members[parent].path), hash_name(name));
        let first_sibling = *first_sibling.get_or_insert(index);
        self.members.push(Member { name, path, parent, first_sibling, kind: hash_name(text) });
        self.members[first_sibling].kind = mix(self.members[first_sibling].kind, path);
        self.inside = Some(index);
    }

    pub fn leave(&mut self) {
        self.inside = self.inside.and_then(|index| self.members[index].parent);
    }
}
