//! An id map that grows while its earlier states are still in use, without copying them.
//!
//! The ids are kept in layers, each a run of offsets, and a clone shares the layers. A map may add
//! to its last layer only while nobody shares it; otherwise it starts a new one. Before it does,
//! it joins each top layer to the one below if that is less than twice as large. So there are only
//! a few dozen layers at most, and a large one is copied only after as many ids again have come.

use std::sync::Arc;

use super::Id;
use super::index::Index;
use super::list::Kind;
use crate::error::{Result, ensure};

#[derive(Clone, Default)]
pub(super) struct Layers(Vec<Layer>);

#[derive(Clone)]
pub(super) struct Layer {
    /// The offset of its first id.
    pub first: u32,
    pub index: Arc<Index>,
}

impl Layer {
    fn places(&self) -> usize {
        self.index.list.words.len()
    }
}

impl From<Index> for Layers {
    fn from(index: Index) -> Self {
        Self(vec![Layer { first: 0, index: Arc::new(index) }])
    }
}

impl Layers {
    pub fn all(&self) -> &[Layer] {
        &self.0
    }

    pub fn len(&self) -> usize {
        self.0.iter().map(|layer| layer.index.len()).sum()
    }

    /// One past the highest offset.
    pub fn places(&self) -> usize {
        self.0.last().map_or(0, |top| top.first as usize + top.places())
    }

    /// Each layer starts with the kind of the one below, and may narrow it.
    pub fn kind(&self) -> Kind {
        self.0.last().map_or(Kind::Undecided, |top| top.index.list.kind)
    }

    #[inline]
    pub fn find(&self, id: Id) -> Option<u32> {
        self.0.iter().find_map(|layer| Some(layer.first + layer.index.find(id)?))
    }

    #[inline]
    pub fn id(&self, offset: u32) -> Option<Id<'_>> {
        let layer = self.0.iter().rfind(|layer| layer.first <= offset)?;
        let at = offset - layer.first;
        layer.index.holds(at).then(|| layer.index.list.id(at))
    }

    /// The offsets below this are in layers that both share.
    pub fn shared_with(&self, other: &Self) -> usize {
        let pairs = self.0.iter().zip(&other.0);
        let shared = pairs.take_while(|(ours, theirs)| Arc::ptr_eq(&ours.index, &theirs.index));
        shared.map(|(layer, _)| layer.places()).sum()
    }

    /// Gives the next offset to an id that has none.
    #[inline]
    pub fn push(&mut self, id: Id) -> Result<u32> {
        let offset = self.places();
        ensure!(offset < u32::MAX as usize, Limit, "an IdMap holds at most {} ids", u32::MAX);
        if let Some(index) = self.own_top() {
            return index.push(id).map(|_| offset as u32);
        }
        self.join_small_layers()?;
        let mut index = Index::default();
        index.list.kind = self.kind();
        index.push(id)?;
        self.0.push(Layer { first: offset as u32, index: Arc::new(index) });
        Ok(offset as u32)
    }

    /// Takes back the ids that were just pushed, all of which are in the top layer.
    pub fn truncate(&mut self, places: usize, kind: Kind) {
        let Some(first) = self.0.last().map(|top| top.first as usize) else { return };
        if places == first {
            self.0.pop();
        } else if let Some(index) = self.own_top() {
            index.truncate(places - first, kind);
        }
    }

    #[inline]
    fn own_top(&mut self) -> Option<&mut Index> {
        Arc::get_mut(&mut self.0.last_mut()?.index)
    }

    fn join_small_layers(&mut self) -> Result<()> {
        while let [.., lower, top] = &mut self.0[..]
            && lower.places() < 2 * top.places()
        {
            let mut joined = lower.index.try_clone()?;
            joined.reserve(top.places())?;
            // Only the lowest layer can have gaps.
            for at in 0..top.places() as u32 {
                joined.push(top.index.list.id(at))?;
            }
            lower.index = Arc::new(joined);
            self.0.pop();
        }
        Ok(())
    }
}
