//! Saving a changing set of fields, tables or parcels.

use super::codec::{Reader, Writer};
use super::error::SaveError;
use super::parts::{Alone, Change, Part};
use super::schema::Loading;
use super::serial::{hash_value, mix, term, write_values};
use super::sums::Hashing;
use crate::type_name;
use serde::{Serialize, de::DeserializeOwned};
use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, Hash};
use std::ops::{Deref, DerefMut};
use std::{fmt, sync::Arc};

const MAX_ITEMS: usize = 1 << 24;

/// A `Vec`, a `BTreeMap` or a `HashMap` of fields, tables, parcels or structs in [`save_members!`](crate::save_members), which can be
/// saved by itself, as a resource or as a member. It dereferences to that collection, and needs the feature `serde`.
///
/// A save holds no rules or clips, so `Many` has a function that sets up an item for a load to fill.
///
/// ```
/// use std::collections::BTreeMap;
/// use sward::{Many, Save, prelude::*};
///
/// table! { struct Crop {} enum Growth { Seed, Ripe } }
/// fn new_map(_name: &String) -> Field<Crop> {
///     let mut crops = Field::new(16.0);
///     crops.rules(Growth::Seed).after(60.0, Growth::Ripe);
///     crops
/// }
///
/// let mut maps = Many::<BTreeMap<_, _>>::new(new_map);
/// maps.entry("farm".into()).or_insert_with_key(new_map).spawn(Growth::Seed, [0.0, 0.0], Crop {});
/// let save = maps.to_bytes()?;
///
/// maps.clear();
/// maps.load_bytes(&save)?;
/// assert_eq!(maps["farm"].len(), 1);
/// # Ok::<(), sward::SaveError>(())
/// ```
///
/// A save holds at most 16,777,216 items of one, and an older save that lacks it leaves it empty.
pub struct Many<C: Items> {
    items: C,
    #[allow(clippy::type_complexity, reason = "it is used once")]
    set_up: Arc<dyn Fn(&C::Key) -> C::Item + Send + Sync>,
}

/// A collection that [`Many`] can hold. This trait is sealed.
pub trait Items: Default + Entries<Self::Key, Self::Item> + 'static {
    /// What an item is found by, which for a `Vec` is its index.
    type Key;
    /// A field, a table, a parcel or a struct of them.
    type Item;
}

pub(crate) trait Entries<K, T> {
    fn for_each(&self, visit: &mut dyn FnMut(&K, &T));
    fn for_each_mut(&mut self, visit: fn(&mut T));
    /// It gives false if there cannot be another item with this key.
    fn add(&mut self, key: K, item: T) -> bool;
    /// As `clone_from`, and by the `clone_from` of each item that both have.
    fn follow(&mut self, source: &Self)
    where
        T: Clone;
}

impl<T: 'static> Items for Vec<T> {
    type Key = usize;
    type Item = T;
}

impl<T> Entries<usize, T> for Vec<T> {
    fn for_each(&self, visit: &mut dyn FnMut(&usize, &T)) {
        self.iter().enumerate().for_each(|(index, item)| visit(&index, item));
    }

    fn for_each_mut(&mut self, visit: fn(&mut T)) {
        self.iter_mut().for_each(visit);
    }

    fn add(&mut self, index: usize, item: T) -> bool {
        self.push(item);
        index == self.len() - 1
    }

    fn follow(&mut self, source: &Self)
    where
        T: Clone,
    {
        self.clone_from(source);
    }
}

macro_rules! maps {
    ($([$($generics:tt)*] $map:ty;)*) => {$(
        impl<$($generics)*, T: 'static> Items for $map {
            type Key = K;
            type Item = T;
        }

        impl<$($generics)*, T> Entries<K, T> for $map {
            fn for_each(&self, visit: &mut dyn FnMut(&K, &T)) {
                self.iter().for_each(|(key, item)| visit(key, item));
            }

            fn for_each_mut(&mut self, visit: fn(&mut T)) {
                self.values_mut().for_each(visit);
            }

            fn add(&mut self, key: K, item: T) -> bool {
                self.insert(key, item).is_none()
            }

            fn follow(&mut self, source: &Self)
            where
                T: Clone,
            {
                self.retain(|key, own| source.get(key).map(|item| own.clone_from(item)).is_some());
                if self.len() < source.len() {
                    for (key, item) in source {
                        self.entry(key.clone()).or_insert_with(|| item.clone());
                    }
                }
            }
        }
    )*};
}

maps! {
    [K: Ord + Clone + 'static] BTreeMap<K, T>;
    [K: Eq + Hash + Clone + 'static, S: BuildHasher + Default + 'static] HashMap<K, T, S>;
}

impl<C: Items> Many<C> {
    /// An empty one. A load calls `set_up` with each key in the save, for an item with its cell size, rules and clips. For parcels,
    /// that is a clone of [`Field::empty_parcel`](crate::Field::empty_parcel).
    pub fn new(set_up: impl Fn(&C::Key) -> C::Item + Send + Sync + 'static) -> Self {
        Self { items: C::default(), set_up: Arc::new(set_up) }
    }
}

impl<C: Items> Deref for Many<C> {
    type Target = C;

    fn deref(&self) -> &C {
        &self.items
    }
}

impl<C: Items> DerefMut for Many<C> {
    fn deref_mut(&mut self) -> &mut C {
        &mut self.items
    }
}

impl<C: Items<Item: Clone>> Clone for Many<C> {
    fn clone(&self) -> Self {
        let mut copy = Self { items: C::default(), set_up: self.set_up.clone() };
        copy.items.follow(&self.items);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        self.items.follow(&source.items);
        self.set_up.clone_from(&source.set_up);
    }
}

impl<C: Items + PartialEq> PartialEq for Many<C> {
    fn eq(&self, other: &Self) -> bool {
        self.items == other.items
    }
}

impl<C: Items + fmt::Debug> fmt::Debug for Many<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.items.fmt(f)
    }
}

impl<C: Items<Key: Clone + Serialize + DeserializeOwned, Item: Part>> Alone for Many<C> {}

impl<C: Items<Key: Clone + Serialize + DeserializeOwned, Item: Part>> Part for Many<C> {
    fn write(&self, writer: &mut Writer) -> Result<(), SaveError> {
        let (mut keys, name) = (Vec::new(), type_name::of::<Self>());
        self.items.for_each(&mut |key, _| keys.push(key.clone()));
        if keys.len() > MAX_ITEMS {
            return Err(SaveError::unsaveable(name, format!("it has over {MAX_ITEMS} items")));
        }
        writer.put(&keys.len());
        let mut result = Ok(());
        self.items.for_each(&mut |_, item| {
            if result.is_ok() {
                result = writer.block(|writer| item.write(writer));
            }
        });
        result?;
        write_values(keys.iter(), &mut writer.bytes)
            .map_err(|fault| SaveError::unsaveable(name, fault))
    }

    fn read(&self, mut reader: Reader, loading: Loading) -> Result<Change<Self>, SaveError> {
        let (blocks, mut entries) = (reader.list(MAX_ITEMS, Reader::block)?, Vec::new());
        let keys = loading.with_stored(reader.0, |stored| {
            stored.read(blocks.into_iter(), |block, key| entries.push((key, block)))
        });
        let refused = |detail: String| SaveError::mismatch(type_name::of::<Self>(), detail);
        keys.map_err(|fault| refused(format!("does not have the keys that were saved: {fault}")))?;
        let mut items = C::default();
        for (key, block) in entries {
            let mut item = (self.set_up)(&key);
            item.read(block, Loading { is_as_set_up: true, ..loading })?(&mut item);
            items
                .add(key, item)
                .then_some(())
                .ok_or_else(|| refused("has a key twice, or an index out of turn".into()))?;
        }
        Ok(Box::new(|own| own.items = items))
    }

    fn absent(&self, _: Loading) -> Result<Option<Change<Self>>, SaveError> {
        Ok(Some(Box::new(|own| own.items = C::default())))
    }

    /// It is a sum, so the order of a `HashMap` does not count.
    fn hash(&self, hashing: &mut Hashing) -> Result<u64, SaveError> {
        let mut sum = Ok(0_u64);
        self.items.for_each(&mut |key, item| {
            if let Ok(so_far) = sum {
                let key = hash_value(key)
                    .map_err(|fault| SaveError::unsaveable(type_name::of::<Self>(), fault));
                sum = key.and_then(|key| {
                    Ok(so_far.wrapping_add(term(mix(1, key), item.hash(hashing)?)))
                });
            }
        });
        sum
    }

    fn track(&mut self) {
        self.items.for_each_mut(Part::track);
    }
}
