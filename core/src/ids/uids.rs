use super::Id;
use crate::error::Result;
use crate::memory::{self, Headroom};
use crate::saved::{Reader, Writer};

/// A column of users' own ids, all of one type.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(untagged))]
pub enum Uids {
    /// Integers that all fit in `i64`.
    Signed(Vec<i64>),
    /// Integers from a map that has one of 2⁶³ or more.
    Unsigned(Vec<u64>),
    /// Text.
    Text(Vec<String>),
}

impl Uids {
    /// The ids, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Id<'_>> {
        let len = match self {
            Self::Signed(ids) => ids.len(),
            Self::Unsigned(ids) => ids.len(),
            Self::Text(ids) => ids.len(),
        };
        (0..len).map(move |at| match self {
            Self::Signed(ids) => ids[at].into(),
            Self::Unsigned(ids) => ids[at].into(),
            Self::Text(ids) => Id::Text(&ids[at]),
        })
    }

    /// As the narrowest type that holds them all.
    pub(crate) fn collect<'a>(ids: impl Iterator<Item = Id<'a>> + Clone) -> Result<Self> {
        fn integer<T: TryFrom<i128>>(id: Id) -> Option<T> {
            if let Id::Int(number) = id { number.try_into().ok() } else { None }
        }
        Ok(if ids.clone().all(|id| integer::<i64>(id).is_some()) {
            Self::Signed(memory::collect(ids.filter_map(integer))?)
        } else if ids.clone().all(|id| integer::<u64>(id).is_some()) {
            Self::Unsigned(memory::collect(ids.filter_map(integer))?)
        } else {
            Self::texts(ids)?
        })
    }

    pub(crate) fn texts<'a>(ids: impl Iterator<Item = Id<'a>>) -> Result<Self> {
        let mut texts = memory::with_capacity(ids.size_hint().0)?;
        let mut headroom = Headroom::default();
        for id in ids {
            let text = id.as_text();
            headroom.take(text.len())?;
            memory::push(&mut texts, text.into_owned())?;
        }
        Ok(Self::Text(texts))
    }

    pub(crate) fn try_clone(&self) -> Result<Self> {
        Ok(match self {
            Self::Signed(ids) => Self::Signed(memory::copied(ids)?),
            Self::Unsigned(ids) => Self::Unsigned(memory::copied(ids)?),
            Self::Text(_) => Self::texts(self.iter())?,
        })
    }

    pub(crate) fn write(&self, out: &mut Writer) -> Result<()> {
        match self {
            Self::Signed(ids) => out.bytes(b"i").and(out.numbers(ids.iter().map(|&id| id as u64))),
            Self::Unsigned(ids) => out.bytes(b"u").and(out.numbers(ids.iter().copied())),
            Self::Text(ids) => {
                out.bytes(b"t").and(out.number(ids.len() as u64))?;
                ids.iter().try_for_each(|id| out.sized(id.as_bytes()))
            }
        }
    }

    pub(crate) fn read(input: &mut Reader) -> Result<Self> {
        match &input.array()? {
            b"i" => memory::collect(input.numbers()?.map(|id| id as i64)).map(Self::Signed),
            b"u" => memory::collect(input.numbers()?).map(Self::Unsigned),
            b"t" => {
                let mut ids = Vec::new();
                for _ in 0..input.number::<u64>()? {
                    memory::push(&mut ids, input.text()?)?;
                }
                Self::texts(ids.into_iter().map(Id::Text))
            }
            _ => Err(input.damaged()),
        }
    }
}
