//! What a game's things are called in its saves, now and in the past.

use super::shape::Fault;
use super::{Loading, stored::read_values};
use crate::collections::Bits;
use crate::table::{Column, Row, State};
use crate::type_name;
use serde::de::DeserializeOwned;
use std::any::{Any, TypeId};
use std::fmt;

/// A game's version, and how its older saves fit it. Save and load through it. It needs the feature `serde`.
///
/// ```
/// use sward::{Save, Schema, prelude::*};
///
/// mod old {
///     sward::table! { pub struct Bug { pub hp: u8, pub mana: u8 } pub enum Mood { Idle, Sulking } }
/// }
/// let mut bugs = Table::new();
/// let id = bugs.spawn(old::Mood::Sulking, old::Bug { hp: 4, mana: 9 });
/// let save = bugs.to_bytes()?;
///
/// table! { struct Beetle { health: f32 } enum Mood { Calm } }
/// let schema = Schema::new()
///     .with_version(2)
///     .type_was::<Beetle>("Bug")
///     .was(Beetle::health, "hp")
///     .convert(Beetle::health, |old: u8| f32::from(old) * 10.0)
///     .dropped("Beetle::mana")
///     .was(Mood::Calm, "Sulking");
///
/// let mut beetles = Table::<Beetle>::new();
/// schema.load_bytes(&mut beetles, &save)?;
/// assert_eq!(*beetles.get(Id::from_bits(id.to_bits()).unwrap()).unwrap().health, 40.0);
/// # Ok::<(), sward::SaveError>(())
/// ```
///
/// Ids stay valid through all of these. Inside your own types, use serde's `alias` and `default`.
#[derive(Default)]
#[doc(alias = "migration")]
pub struct Schema {
    pub(super) version: u32,
    members: Vec<MemberName>,
    types: Vec<TypeName>,
    dropped: Vec<String>,
    conversions: Vec<Conversion>,
}

/// Another name for a column, a state or a member of a struct.
struct MemberName {
    owner: String,
    own: String,
    other: String,
    is_key: bool,
}

/// Another name for a type.
struct TypeName {
    /// With its module paths, which tells two of one name apart.
    full: &'static str,
    own: String,
    other: String,
    is_key: bool,
}

struct Conversion {
    row: TypeId,
    column: &'static str,
    old_type: &'static str,
    /// A `Convert` for the column's type.
    convert: Box<dyn Any + Send + Sync>,
}

/// Fills these rows of a column from a block.
type Convert<T> = Box<dyn Fn(&[u8], Loading, &Bits, &mut [T]) -> Result<(), Fault> + Send + Sync>;

/// A column such as `Bug::health`, a state such as `Mood::Calm`, or the text `"Stage::grass"` for a member in
/// [`save_members!`](crate::save_members). This trait is sealed.
pub trait Member: Path {}

impl<T: Path> Member for T {}

pub(super) trait Path {
    /// What it is in, and its name there.
    fn path(self) -> (String, String);
}

impl<R: Row, T> Path for Column<R, T> {
    fn path(self) -> (String, String) {
        (R::NAME.into(), self.name.into())
    }
}

impl<S: State> Path for S {
    fn path(self) -> (String, String) {
        (type_name::of::<S>(), self.name().into())
    }
}

impl Path for &str {
    #[track_caller]
    fn path(self) -> (String, String) {
        let (owner, name) = self
            .rsplit_once("::")
            .unwrap_or_else(|| panic!("\"{self}\" is not like \"Stage::grass\""));
        (owner.into(), name.into())
    }
}

impl Schema {
    /// Version 0, with everything under its own name, which is what [`Save`](super::Save) uses.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the game's own version number, which its saves carry: see [`version_of`](Self::version_of).
    #[must_use]
    pub fn with_version(self, version: u32) -> Self {
        Self { version, ..self }
    }

    /// Says what a column or a state used to be called. A state can have been several, and gets the rows of them all.
    ///
    /// # Panics
    /// If `member` is text with no `::`.
    #[must_use]
    #[track_caller]
    #[doc(alias = "rename", alias = "fold")]
    pub fn was(mut self, member: impl Member, old_name: &str) -> Self {
        let (owner, own) = member.path();
        self.members.push(MemberName { owner, own, other: old_name.into(), is_key: false });
        self
    }

    /// Fixes what a column or a state is called in saves and in the state hash, whatever the code calls it.
    ///
    /// # Panics
    /// As [`was`](Self::was).
    #[must_use]
    #[track_caller]
    pub fn key(mut self, member: impl Member, key: &str) -> Self {
        let (owner, own) = member.path();
        self.members.push(MemberName { owner, own, other: key.into(), is_key: true });
        self
    }

    /// Says what a row type, a resource or a column's type used to be called. That holds inside other names too, as in `Id<Bug>`.
    #[must_use]
    pub fn type_was<T: ?Sized>(self, old_name: &str) -> Self {
        self.name_type::<T>(old_name, false)
    }

    /// Fixes what a type is called in saves and in the state hash, whatever the code or the compiler calls it.
    #[must_use]
    pub fn type_key<T: ?Sized>(self, key: &str) -> Self {
        self.name_type::<T>(key, true)
    }

    fn name_type<T: ?Sized>(mut self, other: &str, is_key: bool) -> Self {
        self.types.push(TypeName {
            full: std::any::type_name::<T>(),
            own: type_name::of::<T>(),
            other: other.into(),
            is_key,
        });
        self
    }

    /// Lets a load lose something that the game no longer has: a column such as `"Bug::mana"`, a field of your own type such as
    /// `"Score::bonus"`, or a resource such as `"Weather"`.
    #[must_use]
    pub fn dropped(mut self, name: &str) -> Self {
        self.dropped.push(name.into());
        self
    }

    /// Makes a column's values from those of a save in which it had the type `Old`. If that is its type now too, it must have had
    /// [another name](Self::was), or new saves could not be told from old.
    #[must_use]
    pub fn convert<R: Row, Old: DeserializeOwned, T: 'static>(
        mut self,
        column: Column<R, T>,
        convert: impl Fn(Old) -> T + Send + Sync + 'static,
    ) -> Self {
        let convert: Convert<T> = Box::new(move |block, loading, rows, values| {
            read_values(block, loading, rows.iter(), |row, old| values[row] = convert(old))
        });
        let old_type = std::any::type_name::<Old>();
        self.conversions.push(Conversion {
            row: TypeId::of::<R>(),
            column: column.name,
            old_type,
            convert: Box::new(convert),
        });
        self
    }
}

/// Names, for the writers and the readers.
impl Schema {
    pub(super) fn is_dropped(&self, owner: &str, name: &str) -> bool {
        let old_owners =
            self.types.iter().filter(|kind| kind.own == owner).map(|kind| kind.other.as_str());
        let is_owner = |found: &str| found == owner || old_owners.clone().any(|old| old == found);
        let is_member = |dropped: &str| {
            dropped.rsplit_once("::").is_some_and(|(found, own)| own == name && is_owner(found))
        };
        self.dropped.iter().any(|dropped| is_member(dropped) || owner.is_empty() && dropped == name)
    }

    pub(super) fn member_key<'a>(&'a self, owner: &str, own: &'a str) -> &'a str {
        let key = self
            .members
            .iter()
            .find(|member| member.is_key && member.owner == owner && member.own == own);
        key.map_or(own, |member| &member.other)
    }

    /// Which of the game's members `own` a saved one is, among all that were `saved`.
    pub(super) fn find_member(
        &self,
        owner: &str,
        own: &[&str],
        name: &str,
        saved: &[&str],
    ) -> Option<usize> {
        let other = |is_key: bool, also: &dyn Fn(&str) -> bool| {
            let named = |member: &&MemberName| {
                (member.is_key, &*member.owner, &*member.other) == (is_key, owner, name)
            };
            let mut members = self.members.iter().filter(named).filter(|member| also(&member.own));
            members.find_map(|member| own.iter().position(|own| *own == member.own))
        };
        // An old name may be in use again, and then only a save that lacks the new name is from before the change.
        let is_absent =
            |own: &str| !saved.contains(&own) && !saved.contains(&self.member_key(owner, own));
        other(true, &|_| true)
            .or_else(|| other(false, &is_absent))
            .or_else(|| own.iter().position(|own| *own == name))
            .or_else(|| other(false, &|_| true))
    }

    /// What a type that the code calls `own` is written as.
    pub(super) fn type_key_of(&self, full: &str, own: &str) -> String {
        let keys = || self.types.iter().filter(|kind| kind.is_key);
        match keys().find(|kind| kind.full == full) {
            Some(kind) => kind.other.clone(),
            None => words(own)
                .map(|word| {
                    keys()
                        .find(|kind| kind.own == word && full.contains(kind.full))
                        .map_or(word, |kind| &kind.other)
                })
                .collect(),
        }
    }

    /// Whether a type that was saved as `saved` is this one under any of its names.
    pub(super) fn is_type(&self, full: &str, own: &str, saved: &str) -> bool {
        let is_alike = |own: &str| {
            let was = |(own, saved): (&str, &str)| {
                own == saved || self.types.iter().any(|kind| kind.own == own && kind.other == saved)
            };
            solid(own).count() == solid(saved).count() && solid(own).zip(solid(saved)).all(was)
        };
        let is_whole = |kind: &TypeName| kind.full == full && solid(&kind.other).eq(solid(saved));
        self.types.iter().any(is_whole) || is_alike(own) || is_alike(&type_name::short(full))
    }

    /// Whether a resource that is saved as `name` belongs to another type than `full`, which used to be called that.
    pub(super) fn is_anothers(&self, full: &str, name: &str, saved: &[&str]) -> bool {
        let is_absent = |kind: &TypeName| {
            kind.is_key || !saved.contains(&&*self.type_key_of(kind.full, &kind.own))
        };
        self.types.iter().any(|kind| kind.full != full && kind.other == name && is_absent(kind))
    }

    pub(super) fn conversion<R: Row, T: 'static>(
        &self,
        column: &str,
        saved_type: &str,
    ) -> Option<&Convert<T>> {
        let is_for = |own: &&Conversion| own.row == TypeId::of::<R>() && own.column == column;
        let mut conversions = self.conversions.iter().filter(is_for);
        conversions
            .find(|own| self.is_type(own.old_type, own.old_type, saved_type))?
            .convert
            .downcast_ref()
    }
}

/// As [`words`], without the spaces, which are a matter of taste.
fn solid(name: &str) -> impl Iterator<Item = &str> {
    words(name).filter(|word| *word != " ")
}

/// The names in a type, and each mark between them.
fn words(name: &str) -> impl Iterator<Item = &str> {
    let is_mark = |letter: char| !(letter.is_alphanumeric() || letter == '_');
    name.split_inclusive(is_mark)
        .flat_map(move |piece| {
            <[&str; 2]>::from(piece.split_at(piece.find(is_mark).unwrap_or(piece.len())))
        })
        .filter(|word| !word.is_empty())
}

impl fmt::Debug for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Schema").field("version", &self.version).finish_non_exhaustive()
    }
}
