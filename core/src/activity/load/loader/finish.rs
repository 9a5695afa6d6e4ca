//! A loader's last step: its activities, or the reason why there are none.

use super::{Loader, Values};
use crate::activity::{Activity, LoadOptions, Missing};
use crate::date::Span;
use crate::error::{Error, ErrorKind, Quoted, Result, ensure, error};

impl<'a> Loader<'a> {
    /// The activity, unless keys are missing.
    ///
    /// # Errors
    /// `Missing` if no key fits, or one in the range is absent; `Invalid` for keys of every event.
    pub fn finish(self) -> Result<Activity<'a>> {
        if let Values::ByEvent(events) = &self.values
            && self.found > 0
        {
            let names = Vec::from_iter(events.keys().take(10).map(|name| Quoted(name).to_string()));
            return Err(error!(
                Invalid,
                "these keys are of events such as {}: give the KeyPattern one, or load them all with by_event",
                names.join(", ")
            ));
        }
        let one = self.finish_each()?.pop().map(|(_, activity)| activity);
        one.ok_or_else(|| error!(Missing, "there is no key to load"))
    }

    /// For a pattern with `{event}` and no event given: an activity for each one, by name. They
    /// have one range and the same offsets.
    ///
    /// # Errors
    /// As [`finish`](Self::finish), and `Invalid` for any other pattern.
    pub fn finish_by_event(self) -> Result<Vec<(String, Activity<'a>)>> {
        self.check_by_event()?;
        self.finish_each()
    }

    /// Whether [`finish_by_event`](Self::finish_by_event) suits the pattern, before any key is read.
    ///
    /// # Errors
    /// `Invalid` if it does not.
    pub fn check_by_event(&self) -> Result<()> {
        ensure!(
            self.keys.has_any_event(),
            Invalid,
            "to load by event, give a pattern with {{event}} and no event of its own, not {}",
            Quoted(self.keys.as_str())
        );
        Ok(())
    }

    fn finish_each(mut self) -> Result<Vec<(String, Activity<'a>)>> {
        self.check_found()?;
        let all = match self.values {
            Values::One(one) => vec![(String::new(), *one)],
            Values::ByEvent(events) => events.into_iter().collect(),
        };
        let found = all.iter().filter_map(|(_, gathered)| gathered.days_found());
        let span = self.options.range(found.flat_map(|days| [days.first, days.last]))?;
        let options = LoadOptions { start: Some(span.first), end: Some(span.last), ..self.options };

        let mut activities = Vec::new();
        for (event, gathered) in all {
            let activity =
                gathered.finish(&options, &mut self.assigner).map_err(|why| {
                    match self.left_out.other_padding() {
                        Some(cause) if why.kind() == ErrorKind::Missing => {
                            error!(Missing, "{cause}")
                        }
                        _ if event.is_empty() => why,
                        _ => Error::new(
                            why.kind(),
                            format!("for the event {}, {why}", Quoted(&event)),
                        ),
                    }
                })?;
            activities.push((event, activity));
        }
        let mut warnings = Vec::from_iter(self.left_out.warnings().chain(self.origin.warnings()));
        warnings.extend(self.warnings.into_iter().chain(self.scan.warning()));
        let settled = activities.into_iter().map(|(event, activity)| {
            // A later event may have added ids to the map.
            let space = self.assigner.space.clone();
            let activity =
                Activity { space, skipped: self.left_out.textual.first.clone(), ..activity };
            Ok((event, activity.with_doubts(warnings.clone())?))
        });
        settled.collect()
    }

    fn check_found(&mut self) -> Result<()> {
        self.bad_file.clone()?;
        let textual = &self.left_out.textual;
        ensure!(
            textual.count == 0
                || textual.count < self.found
                || self.found > 0 && self.fits_every_name(),
            Range,
            "the ids in keys such as {} give no bit offset: map them with an IdMap",
            textual.listing()
        );
        ensure!(
            self.found > 0 || !self.is_scan && self.options.missing == Missing::Empty,
            Missing,
            "no key fits {}{}{}{}",
            Quoted(self.keys.as_str()),
            if self.bounds == Span::ALL { String::new() } else { format!(" for {}", self.bounds) },
            std::mem::take(&mut self.left_out).alternatives(self.is_scan),
            self.origin.other_databases().map_or(String::new(), |others| format!("; {others}"))
        );
        Ok(())
    }
}
