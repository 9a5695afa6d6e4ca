//! What `daybits.Activity` calls.

use daybits::bitmap::BitOp;
use daybits::ids::Labels;
use daybits::query::Query;
use daybits_shared::questions::{self, Scope};
use daybits_shared::{Data, SharedIds, Value, counted};
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyBytes, PyCapsule, PyDict};

use crate::bytes::{Bytes, to_python};
use crate::classes::{Activity, Bitmap, Content, IdMap, SignIns};
use crate::columns::{Column, date_array, plain_id, uid_array};
use crate::convert::{Day, Keywords, Object, read_uid};
use crate::data::to_object;
use crate::error::{Result, warn};
use crate::exceptions::PendingException;
use crate::frames::{add_labels, event_stream};
use crate::table::Rows;
use crate::threads::threads;
use crate::value::{Argument, read_options};

#[pymethods]
impl Activity {
    #[getter]
    fn start(&self) -> Day {
        Day(self.0.activity.start())
    }

    #[getter]
    fn end(&self) -> Day {
        Day(self.0.activity.end())
    }

    #[getter]
    fn period(&self) -> String {
        self.0.activity.period().to_string()
    }

    #[getter]
    fn shift(&self) -> i64 {
        self.0.activity.shift()
    }

    #[getter]
    fn ids(&self) -> Option<IdMap> {
        self.0.ids.clone().map(IdMap)
    }

    /// The map as it was when the load ended.
    #[getter]
    fn loaded_ids(&self) -> Option<IdMap> {
        self.0.activity.ids().cloned().map(SharedIds::new).map(IdMap)
    }

    #[getter]
    fn size(&self) -> usize {
        self.0.activity.longest_day_bytes()
    }

    #[getter]
    fn warnings(&self) -> Vec<String> {
        self.0.activity.warnings().to_vec()
    }

    fn with_warnings(&self, warnings: Vec<String>) -> Self {
        let mut warned = self.0.clone();
        warned.activity = warned.activity.with_warnings(warnings);
        Self(warned)
    }

    fn between(&self, start: Day, end: Day) -> Result<Self> {
        Ok(Self(self.0.between(start.0, end.0)?))
    }

    #[pyo3(signature = (other, /, **options))]
    fn extend(&self, py: Python, other: &Self, options: Option<&Keywords>) -> Result<Self> {
        let overlap = read_options(options, questions::extend)?;
        Ok(Self(py.detach(|| self.0.extend(&other.0, overlap))?))
    }

    #[pyo3(signature = (signups, days, /, **options))]
    fn after<'py>(
        &self,
        py: Python,
        signups: &Self,
        days: Argument<'py>,
        options: Option<&Keywords<'py>>,
    ) -> Result<Self> {
        let (days, scope) =
            read_options(options, |options| questions::after(&self.0, Some(days), options))?;
        let kept = self.run(py, &scope, |query| query.after(&signups.0.activity, days))?;
        Ok(Self(self.0.derived(kept)))
    }

    #[pyo3(signature = (length, /, **options))]
    fn reached(&self, py: Python, length: Argument, options: Option<&Keywords>) -> Result<Self> {
        let length = length.read("length")?;
        let scope = read_options(options, |options| questions::reached(&self.0, options))?;
        Ok(Self(self.0.derived(self.run(py, &scope, |query| query.reached(length))?)))
    }

    #[pyo3(signature = (slices, /, **options))]
    fn groups(
        &self,
        py: Python,
        slices: &Object,
        options: Option<&Keywords>,
    ) -> Result<Vec<(String, Bitmap)>> {
        let (top, scope) = read_options(options, |options| questions::groups(&self.0, options))?;
        let mut labels = Labels::new(self.0.activity.space());
        for slice in slices.try_iter()? {
            add_labels(&mut labels, &slice?)?;
        }
        let found = self.run(py, &scope, |query| query.groups(&labels, top))?;
        warn(py, found.warning, 2)?;
        Ok(found.groups.into_iter().map(|(name, users)| (name, users.into())).collect())
    }

    fn intersection(&self, py: Python, other: &Self) -> Result<Self> {
        Ok(Self(py.detach(|| self.0.combine(BitOp::And, &other.0))?))
    }

    fn union(&self, py: Python, other: &Self) -> Result<Self> {
        Ok(Self(py.detach(|| self.0.combine(BitOp::Or, &other.0))?))
    }

    fn difference(&self, py: Python, other: &Self) -> Result<Self> {
        Ok(Self(py.detach(|| self.0.combine(BitOp::Diff, &other.0))?))
    }

    fn save<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyBytes>> {
        Ok(to_python(py, &py.detach(|| self.0.activity.save())?)?)
    }

    #[staticmethod]
    fn load(py: Python, saved: Bytes) -> Result<Self> {
        Ok(Self(py.detach(|| daybits::activity::Activity::load(saved.as_ref()))?.into()))
    }

    fn uids<'py>(&self, py: Python<'py>, users: Content) -> Result<Object<'py>> {
        let users = users.into();
        uid_array(py, py.detach(|| self.0.uids(&users))?)
    }

    fn select(&self, py: Python, uids: &Object) -> Result<Bitmap> {
        let uids = Column::of_users(uids)?;
        let (users, warning) = self.0.select(uids.ids()?.iter())?;
        warn(py, warning, 2)?;
        Ok(users.into())
    }

    fn sign_ins(&self, uid: Object) -> Result<SignIns> {
        Ok(SignIns(self.0.activity.sign_ins(read_uid(&plain_id(uid)?)?.id())?))
    }

    fn event_stream<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyCapsule>> {
        event_stream(py, &self.0.activity)
    }

    #[pyo3(signature = (start, end, /, **options))]
    fn count_any(
        &self,
        py: Python,
        start: Day,
        end: Day,
        options: Option<&Keywords>,
    ) -> Result<u64> {
        let scope = read_options(options, |options| questions::filter(&self.0, options))?;
        self.run(py, &scope, |query| query.count_any(start.0, end.0))
    }

    #[pyo3(signature = (start, end, /, **options))]
    fn count_every(
        &self,
        py: Python,
        start: Day,
        end: Day,
        options: Option<&Keywords>,
    ) -> Result<u64> {
        let scope = read_options(options, |options| questions::filter(&self.0, options))?;
        self.run(py, &scope, |query| query.count_every(start.0, end.0))
    }

    #[pyo3(signature = (start, end, /, **options))]
    fn users_any(
        &self,
        py: Python,
        start: Day,
        end: Day,
        options: Option<&Keywords>,
    ) -> Result<Bitmap> {
        let scope = read_options(options, |options| questions::filter(&self.0, options))?;
        self.run(py, &scope, |query| query.users_any(start.0, end.0)).map(Bitmap::from)
    }

    #[pyo3(signature = (start, end, /, **options))]
    fn users_every(
        &self,
        py: Python,
        start: Day,
        end: Day,
        options: Option<&Keywords>,
    ) -> Result<Bitmap> {
        let scope = read_options(options, |options| questions::filter(&self.0, options))?;
        self.run(py, &scope, |query| query.users_every(start.0, end.0)).map(Bitmap::from)
    }

    #[pyo3(signature = (**options))]
    fn active(&self, py: Python, options: Option<&Keywords>) -> Result<Rows> {
        let (window, scope) = read_options(options, |options| questions::active(&self.0, options))?;
        self.run(py, &scope, |query| Ok(counted!(scope, query.active(window.unwrap_or_default()))))
            .map(Rows::from)
    }

    /// The table, and its warnings.
    #[pyo3(signature = (**options))]
    fn stickiness(&self, py: Python, options: Option<&Keywords>) -> Result<(Rows, Vec<String>)> {
        let (window, scope) = read_options(options, |options| questions::active(&self.0, options))?;
        let table = self.run(py, &scope, |query| Ok(counted!(scope, query.stickiness(window))))?;
        let warnings = table.warnings().to_vec();
        Ok((table.into(), warnings))
    }

    #[pyo3(signature = (**options))]
    fn retention(&self, py: Python, options: Option<&Keywords>) -> Result<Rows> {
        let (retention, scope) =
            read_options(options, |options| questions::retention(&self.0, options))?;
        let options = retention.options();
        let table = self.run(py, &scope, |query| {
            Ok(match &retention.brackets {
                Some(brackets) => counted!(scope, query.retention_brackets(brackets, &options)),
                None => counted!(scope, query.retention(&options)),
            })
        })?;
        Ok(table.into())
    }

    #[pyo3(signature = (start, age, /, **options))]
    fn retention_users(
        &self,
        py: Python,
        start: Day,
        age: Argument,
        options: Option<&Keywords>,
    ) -> Result<Bitmap> {
        let age = age.read("age")?;
        let (retention, scope) =
            read_options(options, |options| questions::retention_users(&self.0, options))?;
        self.run(py, &scope, |query| query.retention_users(start.0, age, &retention.options()))
            .map(Bitmap::from)
    }

    #[pyo3(signature = (**options))]
    fn lifecycle(&self, py: Python, options: Option<&Keywords>) -> Result<Rows> {
        let (lifecycle, scope) =
            read_options(options, |options| questions::lifecycle(&self.0, options))?;
        self.run(py, &scope, |query| Ok(counted!(scope, query.lifecycle(&lifecycle.options()))))
            .map(Rows::from)
    }

    #[pyo3(signature = (start, state, /, **options))]
    fn lifecycle_users(
        &self,
        py: Python,
        start: Day,
        state: Argument,
        options: Option<&Keywords>,
    ) -> Result<Bitmap> {
        let state = state.read("state")?;
        let (lifecycle, scope) =
            read_options(options, |options| questions::lifecycle_users(&self.0, options))?;
        self.run(py, &scope, |query| query.lifecycle_users(start.0, state, &lifecycle.options()))
            .map(Bitmap::from)
    }

    #[pyo3(signature = (start, end, /, **options))]
    fn days_active(
        &self,
        py: Python,
        start: Day,
        end: Day,
        options: Option<&Keywords>,
    ) -> Result<Rows> {
        let scope = read_options(options, |options| questions::days_active(&self.0, options))?;
        self.run(py, &scope, |query| Ok(counted!(scope, query.days_active(start.0, end.0))))
            .map(Rows::from)
    }

    #[pyo3(signature = (days, start, end, /, **options))]
    fn users_at_least(
        &self,
        py: Python,
        days: Argument,
        start: Day,
        end: Day,
        options: Option<&Keywords>,
    ) -> Result<Bitmap> {
        let days = days.read("days")?;
        let scope = read_options(options, |options| questions::filter(&self.0, options))?;
        self.run(py, &scope, |query| query.users_at_least(days, start.0, end.0)).map(Bitmap::from)
    }

    #[pyo3(signature = (today, /, **options))]
    fn streak_histogram(&self, py: Python, today: Day, options: Option<&Keywords>) -> Result<Rows> {
        let scope = read_options(options, |options| questions::streak_histogram(&self.0, options))?;
        self.run(py, &scope, |query| Ok(counted!(scope, query.streak_histogram(today.0))))
            .map(Rows::from)
    }

    #[pyo3(signature = (today, /, **options))]
    fn streaks<'py>(
        &self,
        py: Python<'py>,
        today: Day,
        options: Option<&Keywords>,
    ) -> Result<(Rows, Bound<'py, PyDict>)> {
        let scope = read_options(options, |options| questions::streaks(&self.0, options))?;
        Rows::with_lengths(py, self.run(py, &scope, |query| query.streaks(today.0))?)
    }

    #[pyo3(signature = (today, /, **options))]
    fn leaderboard(&self, py: Python, today: Day, options: Option<&Keywords>) -> Result<Rows> {
        let (board, scope) =
            read_options(options, |options| questions::leaderboard(&self.0, options))?;
        self.run(py, &scope, |query| query.leaderboard(today.0, &board)).map(Rows::from)
    }

    #[pyo3(signature = (steps, within, /, **options))]
    fn funnel(
        &self,
        py: Python,
        steps: Argument,
        within: Argument,
        options: Option<&Keywords>,
    ) -> Result<(Rows, Vec<String>)> {
        let steps = questions::steps(&steps)?;
        let steps = Vec::from_iter(&steps);
        let within = within.read("within")?;
        let (funnel, scope) = read_options(options, |options| questions::funnel(&self.0, options))?;
        let table = self.run(py, &scope, |query| {
            Ok(match funnel.period {
                Some(_) => counted!(scope, query.funnel_periods(&steps, within, &funnel)),
                None => counted!(scope, query.funnel(&steps, within, &funnel)),
            })
        })?;
        let warnings = table.warnings().to_vec();
        Ok((table.into(), warnings))
    }

    #[pyo3(signature = (steps, within, /, **options))]
    fn funnel_days(
        &self,
        py: Python,
        steps: Argument,
        within: Argument,
        options: Option<&Keywords>,
    ) -> Result<(Rows, Vec<String>)> {
        let steps = questions::steps(&steps)?;
        let steps = Vec::from_iter(&steps);
        let within = within.read("within")?;
        let (funnel, scope) =
            read_options(options, |options| questions::funnel_days(&self.0, options))?;
        let table = self.run(py, &scope, |query| {
            Ok(counted!(scope, query.funnel_days(&steps, within, &funnel)))
        })?;
        let warnings = table.warnings().to_vec();
        Ok((table.into(), warnings))
    }

    #[pyo3(signature = (steps, within, /, **options))]
    fn funnel_users(
        &self,
        py: Python,
        steps: Argument,
        within: Argument,
        options: Option<&Keywords>,
    ) -> Result<(Bitmap, Vec<String>)> {
        let steps = questions::steps(&steps)?;
        let steps = Vec::from_iter(&steps);
        let within = within.read("within")?;
        let (reached, funnel, scope) =
            read_options(options, |options| questions::funnel_users(&self.0, options))?;
        let (users, warning) = self.run(py, &scope, |query| {
            let users = query.funnel_users(&steps, within, reached, &funnel)?;
            Ok((users, query.funnel_warning(&steps, &funnel)))
        })?;
        Ok((users.into(), Vec::from_iter(warning)))
    }

    #[pyo3(signature = (today, /, **options))]
    fn users(&self, py: Python, today: Day, options: Option<&Keywords>) -> Result<Rows> {
        let scope = read_options(options, |options| questions::streaks(&self.0, options))?;
        self.run(py, &scope, |query| query.users(today.0)).map(Rows::from)
    }

    #[pyo3(signature = (**options))]
    fn rewards(&self, py: Python, options: Option<&Keywords>) -> Result<Rows> {
        let (rewards, scope) =
            read_options(options, |options| questions::rewards(&self.0, options))?;
        let table = self.run(py, &scope, |query| match rewards.has_amounts() {
            true => Ok(counted!(scope, query.points(&rewards))),
            false => Ok(counted!(scope, query.rewards(&rewards))),
        });
        table.map(Rows::from)
    }

    #[pyo3(signature = (keys, /, **options))]
    fn to_keys<'py>(
        &self,
        py: Python<'py>,
        keys: Argument,
        options: Option<&Keywords>,
    ) -> Result<Object<'py>> {
        let keys = keys.key_pattern()?;
        let scope = read_options(options, |options| questions::filter(&self.0, options))?;
        let values = self.run(py, &scope, |query| query.to_keys(&keys.text_names()))?;
        to_object(py, Data::stored_values(&keys, values)?)
    }

    #[pyo3(signature = (**options))]
    fn to_events<'py>(
        &self,
        py: Python<'py>,
        options: Option<&Keywords>,
    ) -> Result<Bound<'py, PyDict>> {
        let scope = read_options(options, |options| questions::filter(&self.0, options))?;
        let (uids, dates) = self.run(py, &scope, |query| query.to_events())?;
        Ok([("uid", uid_array(py, uids)?), ("date", date_array(py, &dates)?)].into_py_dict(py)?)
    }

    fn __repr__(&self) -> String {
        format!("{:?}", self.0.activity)
    }
}

impl Activity {
    /// Asks a question without the GIL, and open to Ctrl-C.
    fn run<T: Send>(
        &self,
        py: Python,
        scope: &Scope,
        question: impl FnOnce(Query<'_, 'static>) -> daybits::Result<T> + Send,
    ) -> Result<T> {
        let pending = PendingException::default();
        let query = Query::new(&self.0.activity).with_threads(threads());
        let query = query.with_interrupt(pending.signal_check());
        pending.raise_or(py.detach(|| question(scope.narrow(query)?)))
    }
}
