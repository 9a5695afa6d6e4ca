use numpy::PyArrayMethods;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict, PyTuple};

use crate::bitmap::Bitmap;
use crate::bytes::Bytes;
use crate::caught::Caught;
use crate::columns::{Column, Days, uid_array};
use crate::convert::{
    Day, Int, Keywords, Object, Options, delegate, each_pair, empty_array, forward, id, int,
};
use crate::error::Result;
use crate::ids::IdMap;
use crate::keys::Keys;
use crate::loader::{Loader, Request};
use crate::locked::Locked;
use crate::question::{self, Question, grace, known_before, nothing};
use crate::signin::{SignIns, values_dict};
use crate::table::{date_array, streak_table, table};
use crate::threads::threads;

type Core = daybits::Activity<'static>;

/// Which users were active on each day of one unbroken range.
#[pyclass(frozen, module = "daybits")]
pub struct Activity(pub Core);

impl Activity {
    /// Reads a query's options, and runs it narrowed by `where`, without the GIL and open to Ctrl-C.
    fn ask<'py, O: Send, T: Send>(
        &self,
        py: Python<'py>,
        given: Option<&Keywords<'py>>,
        read: impl FnOnce(&Options<'py>) -> Result<O>,
        query: impl FnOnce(&Core, O) -> daybits::Result<T> + Send,
    ) -> Result<T> {
        let (among, options) =
            Options::read(py, given, |given| Ok((question::users(given, "where")?, read(given)?)))?;
        let activity = among.map_or_else(|| Ok(self.0.clone()), |users| self.0.among(users))?;
        let caught = Caught::default();
        let activity = activity.with_threads(threads()).with_interrupt(caught.signals());
        caught.finish(py.detach(|| query(&activity, options)))
    }
}

#[pymethods]
impl Activity {
    /// From each day's value, such as {"2026-05-01": raw}.
    #[staticmethod]
    #[pyo3(signature = (days, start=None, end=None, **options))]
    fn from_days(
        days: &Object,
        start: Option<Day>,
        end: Option<Day>,
        options: Option<&Keywords>,
    ) -> Result<Self> {
        let (request, mut values) = (Request::read(days.py(), [start, end], options)?, Vec::new());
        each_pair(days, |date, value| {
            values.push((date.extract::<Day>()?.0, value.extract::<Option<Bytes>>()?));
            Ok(())
        })?;
        request.grant(days.py(), Core::from_days(values, &request.options)?)
    }

    /// From keys and values in any layout. Per-user keys need `start` and `end`.
    #[staticmethod]
    #[pyo3(signature = (values, keys, start=None, end=None, **options))]
    fn from_keys(
        values: &Object,
        keys: Keys,
        start: Option<Day>,
        end: Option<Day>,
        options: Option<&Keywords>,
    ) -> Result<Self> {
        let mut loader = Loader::new(values.py(), keys, start, end, options)?;
        loader.add(values)?;
        loader.finish(values.py())
    }

    /// From two columns: who was active, and on what date.
    #[staticmethod]
    #[pyo3(signature = (uids, dates, start=None, end=None, **options))]
    fn from_events(
        py: Python,
        uids: Column,
        dates: Days,
        start: Option<Day>,
        end: Option<Day>,
        options: Option<&Keywords>,
    ) -> Result<Self> {
        let (request, uids) = (Request::read(py, [start, end], options)?, uids.ids()?);
        request.grant(py, Core::from_events(uids.iter(), dates.0, &request.options)?)
    }

    /// From a pandas or polars frame of ids and dates or zoned timestamps.
    #[staticmethod]
    #[pyo3(signature = (*args, **options), text_signature = "(frame, start=None, end=None, *, uid='uid', date='date', time_zone=None, day_starts_at=0, **options)")]
    fn from_frame<'py>(
        args: &Bound<'py, PyTuple>,
        options: Option<&Keywords<'py>>,
    ) -> Result<Object<'py>> {
        forward("daybits._frames", "from_frame", args, options)
    }

    /// From a live server or cluster, through your redis-py client, with read commands only.
    #[staticmethod]
    #[pyo3(signature = (*args, **options), text_signature = "(client, keys, start=None, end=None, *, progress=True, **options)")]
    fn from_redis<'py>(
        args: &Bound<'py, PyTuple>,
        options: Option<&Keywords<'py>>,
    ) -> Result<Object<'py>> {
        forward("daybits._redis", "activity_from_redis", args, options)
    }

    /// From an RDB file, or a cluster's several.
    #[staticmethod]
    #[pyo3(signature = (*args, **options), text_signature = "(files, keys, start=None, end=None, *, db=0, progress=True, **options)")]
    fn from_rdb<'py>(
        args: &Bound<'py, PyTuple>,
        options: Option<&Keywords<'py>>,
    ) -> Result<Object<'py>> {
        forward("daybits._rdb", "from_rdb", args, options)
    }

    #[getter]
    fn start(&self) -> Day {
        Day(self.0.start())
    }

    #[getter]
    fn end(&self) -> Day {
        Day(self.0.end())
    }

    #[getter]
    fn shift(&self) -> i64 {
        self.0.shift()
    }

    #[getter]
    fn ids(&self) -> Option<IdMap> {
        self.0.ids().map(|ids| IdMap(Locked::new(ids.clone())))
    }

    /// The same users over part of the range.
    fn between(&self, start: Day, end: Day) -> Result<Self> {
        Ok(Self(self.0.between(start.0, end.0)?))
    }

    /// The own ids of the users in a Bitmap.
    fn uids<'py>(&self, py: Python<'py>, users: Bytes) -> Result<Object<'py>> {
        uid_array(py, py.detach(|| self.0.uids(users))?)
    }

    /// A Bitmap of these users, for `where`.
    fn select(&self, uids: Column) -> Result<Bitmap> {
        Ok(self.0.select(uids.ids()?.iter())?.into())
    }

    /// One user's days.
    fn sign_ins(&self, uid: &Object) -> Result<SignIns> {
        Ok(SignIns(self.0.sign_ins(id(uid)?)?))
    }

    /// How many users were active on any day of the range.
    #[pyo3(signature = (start, end, **options))]
    fn count_any(
        &self,
        py: Python,
        start: Day,
        end: Day,
        options: Option<&Keywords>,
    ) -> Result<u64> {
        self.ask(py, options, nothing, |all, ()| all.count_any(start.0, end.0))
    }

    /// How many users were active on every day of the range.
    #[pyo3(signature = (start, end, **options))]
    fn count_every(
        &self,
        py: Python,
        start: Day,
        end: Day,
        options: Option<&Keywords>,
    ) -> Result<u64> {
        self.ask(py, options, nothing, |all, ()| all.count_every(start.0, end.0))
    }

    /// The offsets that `count_any` counts.
    #[pyo3(signature = (start, end, **options))]
    fn users_any(
        &self,
        py: Python,
        start: Day,
        end: Day,
        options: Option<&Keywords>,
    ) -> Result<Bitmap> {
        Ok(self.ask(py, options, nothing, |all, ()| all.users_any(start.0, end.0))?.into())
    }

    /// The offsets that `count_every` counts.
    #[pyo3(signature = (start, end, **options))]
    fn users_every(
        &self,
        py: Python,
        start: Day,
        end: Day,
        options: Option<&Keywords>,
    ) -> Result<Bitmap> {
        Ok(self.ask(py, options, nothing, |all, ()| all.users_every(start.0, end.0))?.into())
    }

    /// Distinct users in each rolling `window` of days, or in each calendar `period`.
    #[pyo3(signature = (window=None, *, period=None, **options))]
    fn active<'py>(
        &self,
        py: Python<'py>,
        window: Option<Int>,
        period: Option<&str>,
        options: Option<&Keywords>,
    ) -> Result<Object<'py>> {
        table(
            py,
            self.ask(py, options, |given| question::window(window, period, given), Core::active)?,
        )
    }

    /// DAU over the users of each rolling `window` or calendar `period`.
    #[pyo3(signature = (window=None, *, period=None, **options))]
    fn stickiness<'py>(
        &self,
        py: Python<'py>,
        window: Option<Int>,
        period: Option<&str>,
        options: Option<&Keywords>,
    ) -> Result<Object<'py>> {
        table(
            py,
            self.ask(
                py,
                options,
                |given| question::window(window, period, given),
                Core::stickiness,
            )?,
        )
    }

    /// For each cohort and age, how many came back. Options: cohort, mode, period, then, known_before.
    #[pyo3(signature = (**options))]
    fn retention<'py>(&self, py: Python<'py>, options: Option<&Keywords>) -> Result<Object<'py>> {
        table(
            py,
            self.ask(py, options, Question::read, |all, asked| all.retention(&asked.options()))?,
        )
    }

    /// The offsets retained in the cell of the cohort that begins on `start`, at `age`.
    #[pyo3(signature = (start, age, **options))]
    fn retention_users(
        &self,
        py: Python,
        start: Day,
        age: Int,
        options: Option<&Keywords>,
    ) -> Result<Bitmap> {
        let age = int("age", age)?;
        let users =
            |all: &Core, asked: Question| all.retention_users(start.0, age, &asked.options());
        Ok(self.ask(py, options, Question::read, users)?.into())
    }

    /// New, returning, resurrected and dormant users in each period.
    #[pyo3(signature = (period="day", **options))]
    fn lifecycle<'py>(
        &self,
        py: Python<'py>,
        period: &str,
        options: Option<&Keywords>,
    ) -> Result<Object<'py>> {
        let read = |given: &Options| {
            Ok((question::period(Some(period), given)?.unwrap_or_default(), known_before(given)?))
        };
        table(
            py,
            self.ask(py, options, read, |all, (period, known)| {
                all.lifecycle(period, known.as_ref())
            })?,
        )
    }

    /// How many users were active on exactly 1, 2, ... days of the range.
    #[pyo3(signature = (start, end, **options))]
    fn days_active<'py>(
        &self,
        py: Python<'py>,
        start: Day,
        end: Day,
        options: Option<&Keywords>,
    ) -> Result<Object<'py>> {
        table(py, self.ask(py, options, nothing, |all, ()| all.days_active(start.0, end.0))?)
    }

    /// How many users have a current streak of exactly 1, 2, ... days.
    #[pyo3(signature = (today, **options))]
    fn streak_histogram<'py>(
        &self,
        py: Python<'py>,
        today: Day,
        options: Option<&Keywords>,
    ) -> Result<Object<'py>> {
        table(py, self.ask(py, options, grace, |all, grace| all.streak_histogram(today.0, grace))?)
    }

    /// Everyone's current and longest streak.
    #[pyo3(signature = (today, **options))]
    fn streaks<'py>(
        &self,
        py: Python<'py>,
        today: Day,
        options: Option<&Keywords>,
    ) -> Result<Object<'py>> {
        let streaks = self.ask(py, options, grace, |all, grace| all.streaks(today.0, grace))?;
        let (current, longest) = (empty_array(py, streaks.len())?, empty_array(py, streaks.len())?);
        let (mut first, mut second, caught) =
            (current.readwrite(), longest.readwrite(), Caught::default());
        let buffers = (
            first.as_slice_mut().map_err(PyErr::from)?,
            second.as_slice_mut().map_err(PyErr::from)?,
        );
        let watched = streaks.clone().with_interrupt(caught.signals());
        caught.finish(py.detach(|| watched.fill_lengths(buffers.0, buffers.1)))?;
        let lengths = [("current", &current), ("longest", &longest)].into_py_dict(py)?;
        streak_table(streaks.with_interrupt(|| false), lengths.into_any())
    }

    /// The `top` users by current streak, or `by="longest"`. Ties share a rank.
    #[pyo3(signature = (today, top=Int(10), **options), text_signature = "($self, today, top=10, **options)")]
    fn leaderboard<'py>(
        &self,
        py: Python<'py>,
        today: Day,
        top: Int,
        options: Option<&Keywords>,
    ) -> Result<Object<'py>> {
        let (top, read) =
            (int("top", top)?, |given: &Options| Ok((given.word("by")?, grace(given)?)));
        table(
            py,
            self.ask(py, options, read, |all, (by, grace)| {
                all.leaderboard(today.0, top, by, grace)
            })?,
        )
    }

    /// The keys and values of any layout, ready for MSET.
    #[pyo3(signature = (keys, **options))]
    fn to_keys<'py>(
        &self,
        py: Python<'py>,
        keys: Keys,
        options: Option<&Keywords>,
    ) -> Result<Bound<'py, PyDict>> {
        values_dict(py, self.ask(py, options, nothing, |all, ()| all.to_keys(&keys.0))?)
    }

    /// Who was active when, as the columns `uid` and `date`.
    #[pyo3(signature = (**options))]
    fn to_events<'py>(
        &self,
        py: Python<'py>,
        options: Option<&Keywords>,
    ) -> Result<Bound<'py, PyDict>> {
        let (uids, dates) = self.ask(py, options, nothing, |all, ()| all.to_events())?;
        Ok([("uid", uid_array(py, uids)?), ("date", date_array(py, &dates)?)].into_py_dict(py)?)
    }

    /// A pandas frame with a row for each user and active date.
    #[pyo3(signature = (**options))]
    fn to_pandas<'py>(&self, py: Python<'py>, options: Option<&Keywords>) -> Result<Object<'py>> {
        delegate(py, "daybits._frames", "to_pandas", (self.to_events(py, options)?,))
    }

    /// A polars frame with a row for each user and active date.
    #[pyo3(signature = (**options))]
    fn to_polars<'py>(&self, py: Python<'py>, options: Option<&Keywords>) -> Result<Object<'py>> {
        delegate(py, "daybits._frames", "to_polars", (self.to_events(py, options)?,))
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> Result<Object<'py>> {
        delegate(this.py(), "daybits._pickles", "reduce_activity", (this,))
    }

    fn __repr__(&self) -> String {
        format!("{:?}", self.0)
    }
}
