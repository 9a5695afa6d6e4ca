use daybits::{Layout, Month, Stray, Streak, StreakRules, Weekday};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyInt, PyList, PyTuple};

use crate::bytes::{Bytes, reduce, to_python};
use crate::calendar;
use crate::convert::{
    Day, Int, Items, Keywords, Object, Options, Parsed, bit, delegate, each_pair, forward, id, int,
    key_bytes, record,
};
use crate::error::Result;
use crate::keys::Keys;

/// The days on which one user signed in, and the days that are known at all.
#[pyclass(frozen, eq, module = "daybits")]
#[derive(PartialEq)]
pub struct SignIns(pub daybits::SignIns);

pub fn streak_rules(options: &Options) -> Result<StreakRules> {
    Ok(StreakRules {
        grace: options.take("grace")?.unwrap_or(false),
        rest_days: options.list::<Parsed<Weekday>>("rest_days")?.map(|day| day.0).collect(),
        frozen: options.list::<Day>("frozen")?.map(|day| day.0).collect(),
    })
}

pub fn streak_record(py: Python<'_>, run: Streak) -> Result<Object<'_>> {
    let (start, end, needs) = (run.start.map(Day), run.end.map(Day), run.needs.map(Day));
    record(py, "Streak", (run.length, run.span, start, end, run.signed_today, run.truncated, needs))
}

pub fn values_dict<K: ToString>(
    py: Python<'_>,
    values: Vec<(K, daybits::Bitmap)>,
) -> Result<Bound<'_, PyDict>> {
    let dict = PyDict::new(py);
    for (key, value) in values {
        dict.set_item(key.to_string(), to_python(py, value.as_bytes())?)?;
    }
    Ok(dict)
}

#[pymethods]
impl SignIns {
    #[staticmethod]
    #[pyo3(signature = (months, *, shift=Int(0), stray="error"))]
    #[pyo3(text_signature = "(months, *, shift=0, stray='error')")]
    fn from_months(months: &Object, shift: Int, stray: &str) -> Result<Self> {
        let (mut sign_ins, shift, stray) =
            (daybits::SignIns::default(), int("shift", shift)?, stray.parse()?);
        each_pair(months, |month, value| {
            let month = month.extract::<Parsed<Month>>()?.0;
            Ok(sign_ins.add_month(month, &value.extract::<Bytes>()?, shift, stray)?)
        })?;
        Ok(Self(sign_ins))
    }

    #[staticmethod]
    #[pyo3(signature = (values, keys, *, uid=None, stray="error"))]
    fn from_keys(values: &Object, keys: Keys, uid: Option<&Object>, stray: &str) -> Result<Self> {
        let mut pairs = Vec::new();
        each_pair(values, |key, value| {
            pairs.push((key_bytes(key)?.to_vec(), value.extract::<Bytes>()?));
            Ok(())
        })?;
        Ok(Self(daybits::SignIns::from_keys(
            pairs,
            &keys.0,
            uid.map(id).transpose()?,
            stray.parse()?,
        )?))
    }

    #[staticmethod]
    #[pyo3(signature = (month, reply, *, width=Int(31), shift=Int(0), stray="error"))]
    #[pyo3(text_signature = "(month, reply, *, width=31, shift=0, stray='error')")]
    fn from_bitfield(
        month: Parsed<Month>,
        reply: &Object,
        width: Int,
        shift: Int,
        stray: &str,
    ) -> Result<Self> {
        // Clients reply with a list, one item for each operation.
        let reply = match reply.cast::<PyList>() {
            Ok(list) if list.len() == 1 => list.get_item(0)?,
            _ => reply.clone(),
        };
        let reply = match key_bytes(&reply) {
            Ok(text) => daybits::parse_reply(&String::from_utf8_lossy(text))?,
            Err(_) => int("the reply to an unsigned GET", reply.extract()?)?,
        };
        let (width, shift) = (int("width", width)?, int("shift", shift)?);
        Ok(Self(daybits::SignIns::from_bitfield(month.0, reply, width, shift, stray.parse()?)?))
    }

    #[staticmethod]
    fn from_days(days: &Object) -> Result<Self> {
        let mut sign_ins = daybits::SignIns::default();
        each_pair(days, |date, reply| {
            sign_ins.add_day(date.extract::<Day>()?.0, bit(reply.extract()?)?);
            Ok(())
        })?;
        Ok(Self(sign_ins))
    }

    #[staticmethod]
    fn from_dates(dates: Items<Day>) -> Self {
        Self(daybits::SignIns::from_dates(dates.0.into_iter().map(|day| day.0)))
    }

    #[staticmethod]
    #[pyo3(signature = (*args, **options), text_signature = "(client, keys, start, end, *, uid, stray='error')")]
    fn from_redis<'py>(
        args: &Bound<'py, PyTuple>,
        options: Option<&Keywords<'py>>,
    ) -> Result<Object<'py>> {
        forward("daybits._redis", "sign_ins_from_redis", args, options)
    }

    #[staticmethod]
    fn from_json(text: Parsed<daybits::SignIns>) -> Self {
        Self(text.0)
    }

    fn to_json(&self) -> String {
        format!("\"{}\"", self.0)
    }

    fn to_months<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyDict>> {
        values_dict(py, self.0.to_months()?)
    }

    fn to_keys<'py>(&self, keys: Keys, uid: &Object<'py>) -> Result<Bound<'py, PyDict>> {
        values_dict(uid.py(), self.0.to_keys(&keys.0, id(uid)?)?)
    }

    fn dates(&self) -> Vec<Day> {
        self.0.dates().map(Day).collect()
    }

    fn count(&self, start: Day, end: Day) -> Result<u32> {
        Ok(self.0.count(start.0, end.0)?)
    }

    fn first_missed(&self, start: Day, end: Day) -> Result<Option<Day>> {
        Ok(self.0.first_missed(start.0, end.0)?.map(Day))
    }

    fn recent(&self, today: Day, days: Int) -> Result<u64> {
        Ok(self.0.recent(today.0, int("days", days)?)?)
    }

    fn merge(&self, other: &Self) -> Self {
        let mut merged = self.0.clone();
        merged.merge(&other.0);
        Self(merged)
    }

    #[pyo3(signature = (today, **rules))]
    fn streak<'py>(
        &self,
        py: Python<'py>,
        today: Day,
        rules: Option<&Keywords<'py>>,
    ) -> Result<Object<'py>> {
        streak_record(py, self.0.streak(today.0, &Options::read(py, rules, streak_rules)?))
    }

    #[pyo3(signature = (today, **rules))]
    fn longest_streak<'py>(
        &self,
        py: Python<'py>,
        today: Day,
        rules: Option<&Keywords<'py>>,
    ) -> Result<Object<'py>> {
        streak_record(py, self.0.longest_streak(today.0, &Options::read(py, rules, streak_rules)?))
    }

    #[pyo3(signature = (today, **rules))]
    fn runs<'py>(
        &self,
        py: Python<'py>,
        today: Day,
        rules: Option<&Keywords<'py>>,
    ) -> Result<Vec<Object<'py>>> {
        let runs = self.0.runs(today.0, &Options::read(py, rules, streak_rules)?);
        runs.into_iter().map(|run| streak_record(py, run)).collect()
    }

    #[pyo3(signature = (month, today, **options))]
    fn month_grid<'py>(
        &self,
        py: Python<'py>,
        month: Parsed<Month>,
        today: Day,
        options: Option<&Keywords<'py>>,
    ) -> Result<Object<'py>> {
        calendar::grid_record(
            py,
            self.0.month_grid(month.0, today.0, &Options::read(py, options, calendar::options)?)?,
        )
    }

    #[pyo3(signature = (year, today, **options))]
    fn year_grid<'py>(
        &self,
        py: Python<'py>,
        year: Int,
        today: Day,
        options: Option<&Keywords<'py>>,
    ) -> Result<Object<'py>> {
        let options = Options::read(py, options, calendar::options)?;
        calendar::grid_record(py, self.0.year_grid(int("year", year)?, today.0, &options)?)
    }

    #[pyo3(signature = (date, today, **options))]
    fn check_in<'py>(
        &self,
        py: Python<'py>,
        date: Day,
        today: Day,
        options: Option<&Keywords<'py>>,
    ) -> Result<Object<'py>> {
        let (target, options) = Options::read(py, options, |given| {
            Ok((calendar::Target::read(given)?, calendar::options(given)?))
        })?;
        calendar::check_in_record(py, target.aim(self.0.check_in(date.0, today.0, &options)?)?)
    }

    fn __contains__(&self, date: Day) -> Result<bool> {
        Ok(self.0.contains(date.0)?)
    }

    fn __or__(&self, other: &Self) -> Self {
        self.merge(other)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        reduce(py, "SignIns.from_json", self.0.to_string())
    }

    fn _repr_html_<'py>(this: &Bound<'py, Self>) -> Result<Object<'py>> {
        delegate(this.py(), "daybits._display", "sign_ins_html", (this,))
    }

    fn __repr__(&self) -> String {
        format!("{:?}", self.0)
    }
}

/// The current streak, calling `fetch(key)` for each key that it reaches.
#[pyfunction(signature = (fetch, keys, today, *, uid, lookback_days=None, **rules))]
pub fn fetch_streak<'py>(
    fetch: &Object<'py>,
    keys: Keys,
    today: Day,
    uid: &Object<'py>,
    lookback_days: Option<Int>,
    rules: Option<&Keywords<'py>>,
) -> Result<Object<'py>> {
    let (rules, keys, uid) = (Options::read(fetch.py(), rules, streak_rules)?, keys.0, id(uid)?);
    let lookback = lookback_days.map(|days| int("lookback_days", days)).transpose()?;
    let mut sign_ins = daybits::SignIns::default();
    while let Some((date, slot)) = sign_ins.next_fetch(&keys, uid, today.0, &rules, lookback)? {
        let reply = fetch.call1((&slot.key,))?;
        if keys.layout() == Layout::Day && reply.is_instance_of::<PyInt>() {
            sign_ins.add_day(date, bit(reply.extract()?)?);
        } else {
            let value = [(slot.key, reply.extract::<Bytes>()?)];
            sign_ins.merge(&daybits::SignIns::from_keys(value, &keys, Some(uid), Stray::Refuse)?);
        }
    }
    streak_record(fetch.py(), sign_ins.streak(today.0, &rules))
}

/// The day that a wall-clock hour belongs to.
#[pyfunction]
pub fn date_at_hour(date: Day, hour: u8, day_starts_at: Int) -> Result<Day> {
    Ok(Day(date.0.at_hour(hour, int("day_starts_at", day_starts_at)?)?))
}
