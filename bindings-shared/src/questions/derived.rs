//! The options of the calls that give another activity, or groups for `by`.

use std::ops::RangeInclusive;

use daybits::activity::Overlap;

use super::scope::{Scope, Takes};
use crate::to_data::words;
use crate::{ActivityValue, HostActivity, Options};

words!(Overlap);

pub fn after<V: ActivityValue>(
    asked: &HostActivity,
    days: Option<V>,
    options: &mut Options<V>,
) -> Result<(RangeInclusive<u32>, Scope), V::Error> {
    let expected = || V::type_error("give days as one day, or a pair of the first and last".into());
    let given = days.ok_or_else(expected)?;
    if given.is_unordered() || given.items().is_ok_and(|items| items.len() != 2) {
        return Err(expected());
    }
    Ok((given.read("days")?, Scope::read(asked, options, &[])?))
}

pub fn reached<V: ActivityValue>(
    asked: &HostActivity,
    options: &mut Options<V>,
) -> Result<Scope, V::Error> {
    Scope::read(asked, options, &[Takes::Excuses])
}

pub fn groups<V: ActivityValue>(
    asked: &HostActivity,
    options: &mut Options<V>,
) -> Result<(Option<usize>, Scope), V::Error> {
    Ok((options.option("top")?, Scope::read(asked, options, &[])?))
}

pub fn extend<V: ActivityValue>(options: &mut Options<V>) -> Result<Option<Overlap>, V::Error> {
    options.option("overlap")
}
