//! What a game's things are called in its saves, now and in the past.

use super::serial::{Fault, Stored};
use crate::collections::Bits;
use crate::table::{Column, Label, Row};
use crate::type_name;
use serde::de::DeserializeOwned;
use std::any::{Any, TypeId};
use std::fmt;
use std::sync::Arc;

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
    clips: Vec<ClipName>,
    /// Each is a `Maker` of some resource.
    makers: Vec<Box<dyn Any + Send + Sync>>,
}

type Maker<T> = Box<dyn Fn() -> T + Send + Sync>;

/// How one save is being loaded.
#[derive(Clone, Copy, Debug)]
pub struct Loading<'a> {
    pub(super) schema: &'a Schema,
    /// The version of the save's format, and that of the game that wrote it.
    pub(super) format: u8,
    pub(super) version: u32,
    /// Whether the resource that is being loaded into is known not to have changed since the game was set up.
    pub(super) is_as_set_up: bool,
}

impl Loading<'_> {
    /// Gives `read` a block of values, with what the schema lets those lose.
    pub(super) fn with_stored<T>(self, block: &[u8], read: impl FnOnce(Stored) -> T) -> T {
        let may_drop = &|owner: &str, name: &str| self.schema.may_drop_member(owner, name);
        read(Stored { block, has_shapes: self.format > 1, may_drop })
    }
}

/// What the rows that showed a clip become.
struct ClipName {
    row: TypeId,
    own: String,
    old: String,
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
    /// The type's name with its module paths, which tells two types of one name apart.
    full: &'static str,
    own: String,
    other: String,
    is_key: bool,
}

pub(super) struct Conversion {
    row: TypeId,
    column: &'static str,
    old_type: &'static str,
    /// A `ReadOld` for the column's type.
    read_old: Box<dyn Any + Send + Sync>,
    /// The game's own function, as a `Convert`.
    convert: Box<dyn Any + Send + Sync>,
}

/// Fills these rows of a column from a block of the old type.
type ReadOld<T> = Box<dyn Fn(Stored, &Bits, &mut [T]) -> Result<(), Fault> + Send + Sync>;
type Convert<Old, T> = Arc<dyn Fn(Old) -> T + Send + Sync>;

impl Conversion {
    pub(super) fn is_from(&self, saved_type: &str, schema: &Schema) -> bool {
        schema.is_type(self.old_type, self.old_type, saved_type)
    }

    pub(super) fn read_old<T: 'static>(&self) -> &ReadOld<T> {
        self.read_old.downcast_ref().expect("it was made for this column")
    }

    /// The function, if it takes the type that the column has now.
    pub(super) fn in_place<T: 'static>(&self) -> Option<&Convert<T, T>> {
        self.convert.downcast_ref()
    }
}

/// A column such as `Bug::health`, a state or a tag such as `Mood::Calm`, or the text `"Stage::grass"` for a member in
/// [`save_members!`](crate::save_members). This trait is sealed.
pub trait Member: Path {}

impl<T: Path> Member for T {}

pub(super) trait Path {
    /// The name of the type that has this member, and the member's own.
    fn path(self) -> (String, String);
}

impl<R: Row, T> Path for Column<R, T> {
    fn path(self) -> (String, String) {
        (R::NAME.into(), self.name.into())
    }
}

impl<L: Label> Path for L {
    fn path(self) -> (String, String) {
        (type_name::of::<L>(), self.__name().into())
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

    /// Says what a column, a state or a tag used to be called. A state or a tag can have been several, and gets the rows of them all.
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

    /// Fixes what a column, a state or a tag is called in saves and in the state hash, whatever the code calls it.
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

    /// Lets a load lose something that the game no longer has: a column or a tag such as `"Bug::mana"`, a field of your own type such as
    /// `"Score::bonus"`, or a resource such as `"Weather"`.
    #[must_use]
    pub fn dropped(mut self, name: &str) -> Self {
        self.dropped.push(name.into());
        self
    }

    /// Makes a column's values from those of a save in which it had the type `Old`.
    ///
    /// `Old` can be the type that the column has now, as when its unit changes. Then [raise the version](Self::with_version) too,
    /// since such a line holds only for a save of a lower version, or in which the column had [another name](Self::was). Keep a
    /// column's lines in the order of the patches. A save records how many there were, and gets each of the later ones in turn.
    #[must_use]
    pub fn convert<R: Row, Old: DeserializeOwned + 'static, T: 'static>(
        mut self,
        column: Column<R, T>,
        convert: impl Fn(Old) -> T + Send + Sync + 'static,
    ) -> Self {
        let convert: Convert<Old, T> = Arc::new(convert);
        let shared = convert.clone();
        let read_old: ReadOld<T> = Box::new(move |stored, rows, values| {
            stored.read_old(rows.iter(), |row, old| values[row] = shared(old))
        });
        self.conversions.push(Conversion {
            row: TypeId::of::<R>(),
            column: column.name,
            old_type: std::any::type_name::<Old>(),
            read_old: Box::new(read_old),
            convert: Box::new(convert),
        });
        self
    }

    /// Says that the rows of a `Field<R>` whose [variant](crate::Sprite::variant) showed the clip named `old_name` now get the variant
    /// that shows `name`: `.clip_was::<Loot>("coin", "gem")` turns gems into coins. The two can be the same name, to say that this
    /// is the clip to go by when the states disagree.
    #[must_use]
    pub fn clip_was<R: Row>(mut self, name: &str, old_name: &str) -> Self {
        self.clips.push(ClipName {
            row: TypeId::of::<R>(),
            own: name.into(),
            old: old_name.into(),
        });
        self
    }

    /// Gives the value of a resource of a [`World`](crate::World) for the saves from before it was added. Without one, such a save
    /// loads only while that resource is as the game set it up, since the game in progress would otherwise carry over into it.
    #[must_use]
    pub fn added<T: 'static>(mut self, make: impl Fn() -> T + Send + Sync + 'static) -> Self {
        self.makers.push(Box::new(Box::new(make) as Maker<T>));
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

    /// As [`is_dropped`](Self::is_dropped), for a member of a game's own type. If serde does not say whose it is, any owner will do.
    pub(super) fn may_drop_member(&self, owner: &str, name: &str) -> bool {
        let has_name = |dropped: &String| dropped.rsplit("::").next() == Some(name);
        if owner.is_empty() {
            self.dropped.iter().any(has_name)
        } else {
            self.is_dropped(owner, name)
        }
    }

    pub(super) fn has_old_name(&self, owner: &str, own: &str) -> bool {
        self.members.iter().any(|name| !name.is_key && name.owner == owner && name.own == own)
    }

    pub(super) fn clip_after<R: Row>(&self, old: &str) -> Option<&str> {
        let clip = self.clips.iter().find(|clip| clip.row == TypeId::of::<R>() && clip.old == old);
        clip.map(|clip| clip.own.as_str())
    }

    pub(super) fn make_added<T: 'static>(&self) -> Option<T> {
        self.makers.iter().find_map(|maker| maker.downcast_ref::<Maker<T>>()).map(|make| make())
    }

    /// What a member is called in saves and in the hash.
    pub(super) fn member_key<'a>(&'a self, owner: &str, own: &'a str) -> &'a str {
        let key = self
            .members
            .iter()
            .find(|member| member.is_key && member.owner == owner && member.own == own);
        key.map_or(own, |member| &member.other)
    }

    /// The place among the game's members, `own`, of the one that was saved as `name`. `saved` has the names of all in the save.
    /// A key comes first, then an old name whose new one is not in the save, then the name itself, then any old name.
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

    /// The conversions of a column, in the order in which they were given.
    pub(super) fn conversions_of<R: Row>(&self, column: &str) -> Vec<&Conversion> {
        let is_for = |own: &&Conversion| own.row == TypeId::of::<R>() && own.column == column;
        self.conversions.iter().filter(is_for).collect()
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
