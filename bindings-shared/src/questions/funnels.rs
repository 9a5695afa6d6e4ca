//! The arguments and options of a funnel, of its users and of its days.

use daybits::Result;
use daybits::activity::Activity;
use daybits::query::FunnelOptions;

use super::scope::Takes::{Partial, Rows};
use super::{DATED, Scope, cohorts};
use crate::{ActivityValue, HostActivity, Options};

/// A funnel's first argument. The activity that is asked is step 1.
pub fn steps<V: ActivityValue>(steps: &V) -> Result<Vec<Activity<'static>>, V::Error> {
    let read = |(step, number): (&V, usize)| {
        step.activity(&format!("an Activity as each step (this is step {number})"))
    };
    steps.items()?.iter().zip(2..).map(read).collect()
}

pub fn funnel<V: ActivityValue>(
    asked: &HostActivity,
    options: &mut Options<V>,
) -> Result<(FunnelOptions, Scope), V::Error> {
    Ok((own_options(options)?, Scope::read(asked, options, DATED)?))
}

pub fn funnel_days<V: ActivityValue>(
    asked: &HostActivity,
    options: &mut Options<V>,
) -> Result<(FunnelOptions, Scope), V::Error> {
    Ok((step_options(options)?, Scope::read(asked, options, DATED)?))
}

/// The first is the step that they `reached`.
pub fn funnel_users<V: ActivityValue>(
    asked: &HostActivity,
    options: &mut Options<V>,
) -> Result<(Option<u32>, FunnelOptions, Scope), V::Error> {
    let reached = options.option("reached")?;
    Ok((reached, own_options(options)?, Scope::read(asked, options, &[Rows, Partial])?))
}

fn own_options<V: ActivityValue>(options: &mut Options<V>) -> Result<FunnelOptions, V::Error> {
    let mut funnel = step_options(options)?;
    funnel.period = cohorts::period(options)?;
    Ok(funnel)
}

fn step_options<V: ActivityValue>(options: &mut Options<V>) -> Result<FunnelOptions, V::Error> {
    let mut funnel = FunnelOptions::default();
    options.set("same_day", &mut funnel.same_day)?;
    options.set("names", &mut funnel.names)?;
    Ok(funnel)
}
