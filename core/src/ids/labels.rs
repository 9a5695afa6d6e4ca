//! A label for each user, kept as a small number at the user's offset.

use std::collections::BTreeMap;
use std::fmt;

use crate::bitmap::{Bitmap, MAX_BYTES, SharedBitmap};
use crate::error::{Error, Quoted, Result, ensure, error};
use crate::ids::{Id, IdSpace, Users};
use crate::memory::{self, Headroom};

const PAGE_USERS: usize = 4096;
/// A map finds so many ids together far faster than one by one.
const BATCH: usize = 1024;
/// What a name takes in a half-empty tree of them, besides its letters.
const NAME_ENTRY: usize = 2 * size_of::<(String, u32)>();

/// A label for each of many users, such as their country, for
/// [`Query::groups`](crate::query::Query::groups). With up to 255 labels, a user takes one byte.
///
/// Empty text is no label, and a row whose id is empty text is passed over. A row may repeat.
///
/// ```
/// use daybits::ids::{IdSpace, Labels};
///
/// let mut labels = Labels::new(&IdSpace::Shift(0));
/// labels.add([7, 8], ["ios", "web"])?;
/// labels.add_coded([9, 10, 11], &[1, 1, 0], &["ios", "web"])?;
/// assert!(labels.add([7], ["web"]).is_err());
/// # Ok::<(), daybits::Error>(())
/// ```
#[derive(Clone)]
pub struct Labels {
    space: IdSpace,
    /// Each label's number, counting from 1. In a page, 0 is a user who has none.
    numbers: BTreeMap<String, u32>,
    pages: Vec<Page>,
}

#[derive(Clone)]
enum Page {
    Absent,
    Narrow(Vec<u8>),
    Wide(Vec<u32>),
}

impl Labels {
    /// No labels yet. Give the space of the activity that will be asked; its map is not changed.
    pub fn new(space: &IdSpace) -> Self {
        Self { space: space.clone(), numbers: BTreeMap::new(), pages: Vec::new() }
    }

    /// Adds rows, from a column of ids and a column of their labels.
    ///
    /// # Errors
    /// `Mismatch` for columns of different lengths or a user with two labels, and `Range` for an
    /// id that gives no offset, where there is no map. Some rows may have been added by then.
    pub fn add<'i>(
        &mut self,
        uids: impl IntoIterator<Item: Into<Id<'i>>>,
        labels: impl IntoIterator<Item: AsRef<str>>,
    ) -> Result<()> {
        let numbers = self.numbers_of(labels)?;
        self.add_numbered(uids.into_iter().map(Into::into), numbers.into_iter())
    }

    /// As [`add`](Self::add), but quicker: each row's label is given by its place in `names`.
    ///
    /// # Errors
    /// As that, and `Range` for a code that is no place in `names`.
    pub fn add_coded<'i>(
        &mut self,
        uids: impl IntoIterator<Item: Into<Id<'i>>>,
        codes: &[u32],
        names: &[impl AsRef<str>],
    ) -> Result<()> {
        if let Some(&highest) = codes.iter().max() {
            ensure!((highest as usize) < names.len(), Range, "no label has the code {highest}");
        }
        let numbers = self.numbers_of(names)?;
        let numbers = codes.iter().map(|&code| numbers[code as usize]);
        self.add_numbered(uids.into_iter().map(Into::into), numbers)
    }

    fn numbers_of(&mut self, names: impl IntoIterator<Item: AsRef<str>>) -> Result<Vec<u32>> {
        let (mut numbers, mut headroom) = (Vec::new(), Headroom::default());
        for name in names {
            let name = name.as_ref();
            if !name.is_empty() && !self.has_name(name) {
                headroom.take(name.len() + NAME_ENTRY)?;
                self.numbers.insert(name.into(), self.numbers.len() as u32 + 1);
            }
            memory::push(&mut numbers, self.numbers.get(name).copied().unwrap_or(0))?;
        }
        Ok(numbers)
    }

    fn add_numbered<'i>(
        &mut self,
        mut uids: impl Iterator<Item = Id<'i>>,
        mut numbers: impl ExactSizeIterator<Item = u32>,
    ) -> Result<()> {
        let unequal = || error!(Mismatch, "there must be one label for each id");
        let (mut batch, mut rows, mut headroom) = (Vec::new(), Vec::new(), Headroom::default());
        while numbers.len() > 0 {
            batch.clear();
            batch.extend(uids.by_ref().take(numbers.len().min(BATCH)));
            if batch.is_empty() {
                return Err(unequal());
            }
            self.find_offsets(&batch, &mut numbers, &mut rows)?;
            self.touch(&rows);
            for &(offset, number) in &rows {
                let earlier = self.set_if_none(offset as usize, number, &mut headroom)?;
                if earlier != 0 && earlier != number {
                    return Err(self.two_labels(offset, [earlier, number]));
                }
            }
        }
        if uids.next().is_some() { Err(unequal()) } else { Ok(()) }
    }

    /// Sets `rows` to the offset and the number of each of these users who has a label.
    fn find_offsets(
        &mut self,
        uids: &[Id],
        numbers: impl Iterator<Item = u32>,
        rows: &mut Vec<(u32, u32)>,
    ) -> Result<()> {
        let mut known = [-1; BATCH];
        if let Some(ids) = self.space.map() {
            ids.fill_offsets(uids.iter().copied(), &mut known[..uids.len()]);
        }
        rows.clear();
        for ((&uid, &known), number) in uids.iter().zip(&known).zip(numbers) {
            if number == 0 || matches!(uid, Id::Text("")) {
                continue;
            }
            let offset = match &mut self.space {
                IdSpace::Shift(shift) => uid.offset(*shift)?,
                IdSpace::Map(_) if known >= 0 => known as u32,
                IdSpace::Map(ids) => ids.intern_any(uid)?,
            };
            rows.push((offset, number));
        }
        Ok(())
    }

    /// Brings these users into the cache. The loop only reads, so its misses overlap.
    fn touch(&self, rows: &[(u32, u32)]) {
        let read = |offset: usize| match self.pages.get(offset / PAGE_USERS) {
            Some(Page::Narrow(page)) => page[offset % PAGE_USERS].into(),
            Some(Page::Wide(page)) => page[offset % PAGE_USERS],
            _ => 0,
        };
        std::hint::black_box(rows.iter().fold(0, |any, &(offset, _)| any | read(offset as usize)));
    }

    /// Returns the number that the user had.
    #[inline(always)]
    fn set_if_none(&mut self, offset: usize, number: u32, headroom: &mut Headroom) -> Result<u32> {
        let (place, user) = (offset / PAGE_USERS, offset % PAGE_USERS);
        loop {
            match (self.pages.get_mut(place), u8::try_from(number)) {
                (Some(Page::Narrow(page)), Ok(number)) => return Ok(fill(&mut page[user], number)),
                (Some(Page::Wide(page)), _) => return Ok(fill(&mut page[user], number)),
                _ => self.grow(place, headroom)?,
            }
        }
    }

    /// Makes a page, or widens it.
    #[cold]
    fn grow(&mut self, place: usize, headroom: &mut Headroom) -> Result<()> {
        while self.pages.len() <= place {
            memory::push(&mut self.pages, Page::Absent)?;
        }
        headroom.take(PAGE_USERS * size_of::<u32>())?;
        self.pages[place] = match &self.pages[place] {
            Page::Narrow(page) => Page::Wide(memory::collect(page.iter().map(|&n| n.into()))?),
            _ => Page::Narrow(memory::zeroed(PAGE_USERS)?),
        };
        Ok(())
    }

    #[cold]
    fn two_labels(&self, offset: u32, numbers: [u32; 2]) -> Error {
        let uid = match &self.space {
            IdSpace::Shift(shift) => Id::Int(i128::from(offset) - i128::from(*shift)),
            IdSpace::Map(ids) => ids.uid(offset).unwrap_or(offset.into()),
        };
        let [earlier, later] = numbers.map(|number| {
            self.names().find(|&(_, code)| code + 1 == number as usize).map_or("", |(name, _)| name)
        });
        error!(
            Mismatch,
            "the user {} has two labels, {} and {}: keep one row for each user, such as their first",
            Quoted(&uid.as_text()),
            Quoted(earlier),
            Quoted(later)
        )
    }

    pub(crate) fn space(&self) -> &IdSpace {
        &self.space
    }

    pub(crate) fn offsets_of<'u>(&self, users: &Users<'u>) -> Result<SharedBitmap<'u>> {
        users.offsets_in(&self.space, (self.pages.len() * (PAGE_USERS / 8)).min(MAX_BYTES))
    }

    pub(crate) fn has_name(&self, name: &str) -> bool {
        self.numbers.contains_key(name)
    }

    /// Each label, with a code that counts from 0.
    pub(crate) fn names(&self) -> impl Iterator<Item = (&str, usize)> {
        self.numbers.iter().map(|(name, &number)| (name.as_str(), number as usize - 1))
    }

    /// Gives `visit` the offset and the code of each labelled user, by rising offset.
    pub(crate) fn visit(&self, among: Option<&SharedBitmap>, mut visit: impl FnMut(u32, usize)) {
        let among = among.map(|among| Bitmap::new(among.as_bytes()));
        for (place, page) in self.pages.iter().enumerate() {
            let mut visit_user = |user: usize, number: u32| {
                let offset = (place * PAGE_USERS + user) as u32;
                if number != 0 && among.as_ref().is_none_or(|among| among.getbit(offset)) {
                    visit(offset, number as usize - 1);
                }
            };
            match page {
                Page::Absent => (),
                Page::Narrow(page) => (0..).zip(page).for_each(|(at, &n)| visit_user(at, n.into())),
                Page::Wide(page) => (0..).zip(page).for_each(|(at, &n)| visit_user(at, n)),
            }
        }
    }
}

/// Fills a slot if it holds 0, and returns what it held.
#[inline]
fn fill<T: Copy + Into<u32>>(slot: &mut T, number: T) -> u32 {
    let earlier = (*slot).into();
    if earlier == 0 {
        *slot = number;
    }
    earlier
}

impl fmt::Debug for Labels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<Labels: {}>", self.numbers.len())
    }
}
