//! Keys that hold one user's one day. Any set bit marks that day, wherever in the value it is.

use std::collections::BTreeSet;

use super::LoadOptions;
use super::assigner::Assigner;
use crate::activity::Activity;
use crate::bitmap::Bitmap;
use crate::date::Span;
use crate::error::{QuotedKey, Result};
use crate::keys::KeyPattern;
use crate::{Date, memory};

#[derive(Default)]
pub(super) struct UserDays {
    /// The days that have a key, even one with no bit.
    present: BTreeSet<Date>,
    marked: Vec<(Date, u32)>,
    /// The first key whose value is the text "0", which has two bits set.
    zero: Option<Vec<u8>>,
}

impl UserDays {
    pub fn span(&self) -> Option<Span> {
        Some(Span { first: *self.present.first()?, last: *self.present.last()? })
    }

    /// Returns whether the key is within `bounds`.
    #[inline(never)]
    pub fn add(
        &mut self,
        keys: &KeyPattern,
        bounds: Span,
        key: &[u8],
        value: &[u8],
        assigner: &mut Assigner,
    ) -> Result<bool> {
        let parsed = keys.expect_text(key)?;
        let Some(uid) = parsed.uid.filter(|_| bounds.contains(parsed.start)) else {
            return Ok(false);
        };
        Bitmap::new(value).check_plain(|| format!("the key {}", QuotedKey(key)))?;
        if value.iter().any(|&byte| byte != 0) {
            memory::push(&mut self.marked, (parsed.start, assigner.offset(uid.into())?))?;
        }
        if value == b"0" {
            self.zero.get_or_insert_with(|| key.into());
        }
        self.present.insert(parsed.start);
        Ok(true)
    }

    /// `options` has both ends of the range.
    pub fn finish<'a>(
        self,
        keys: &KeyPattern,
        options: &LoadOptions,
        assigner: &Assigner,
    ) -> Result<Activity<'a>> {
        let span = options.range([])?;
        let absent = span.days().filter(|date| !self.present.contains(date));
        options
            .check_missing("key like", absent.map(|date| keys.key(date, Some("*".into()), 0)))?;
        let mut activity = Activity::from_bits(span, &self.marked, assigner.space.clone())?;
        activity.warnings.extend(self.zero.map(|key| {
            format!(
                "keys such as {} hold the text \"0\", which has bits set, so those users count as active: if SET or DECR wrote them, delete them first",
                QuotedKey(&key)
            )
        }));
        Ok(activity)
    }
}
