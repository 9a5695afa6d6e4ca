//! The bytes of a record.
//!
//! A record is written as version 1 for as long as that can hold it, so that servers of an earlier
//! release can still read it. Version 2 has the account, and packs its numbers and days.

use super::backlog::MOST_PAGES;
use super::command::{frame, unframe};
use super::record::{Account, KeyCopy, Record};
use crate::Date;
use crate::bitmap::Bitmap;
use crate::error::{QuotedKey, Result, error};
use crate::saved::{Format, Reader, Writer};
use crate::streaks::{Debts, Freezes, Name, Reward, SignIns};

const FORMAT: Format = Format { name: "record of rewards", kind: b'R', newest: 2 };

impl Record {
    /// No bytes stand for an empty record.
    pub fn save(&self) -> Result<Vec<u8>> {
        match self.is_plain() {
            true if *self == Self::default() => Ok(Vec::new()),
            true => self.save_version_1(),
            false => self.save_version_2(),
        }
    }

    pub fn load(key: &[u8], saved: &[u8]) -> Result<Self> {
        if saved.is_empty() {
            return Ok(Self::default());
        }
        Self::read(saved).map_err(|why| error!(Corrupt, "in the key {}, {why}", QuotedKey(key)))
    }

    fn read(saved: &[u8]) -> Result<Self> {
        let mut input = FORMAT.reader(saved)?;
        let record = match input.version {
            1 => Self::read_version_1(&mut input)?,
            _ => Self::read_version_2(&mut input)?,
        };
        input.finish().map(|()| record)
    }

    fn save_version_1(&self) -> Result<Vec<u8>> {
        let mut out = Format { newest: 1, ..FORMAT }.writer();
        out.number(self.unpaid.len() as u64)?;
        for reward in &self.unpaid {
            out.sized(reward.kind.name().as_bytes())?;
            out.number(reward.at.into())?;
            out.sized(reward.id.as_bytes())?;
        }
        out.number(self.copy.is_some().into())?;
        if let Some(copy) = &self.copy {
            let mut framed = Vec::new();
            copy.values.iter().for_each(|value| frame(&mut framed, value));
            out.sized(copy.first.to_string().as_bytes())?;
            out.sized(&framed)?;
            out.sized(copy.renewed_on.to_string().as_bytes())?;
            out.number(copy.kept_days.into())?;
        }
        Ok(out.finish())
    }

    fn read_version_1(input: &mut Reader) -> Result<Self> {
        let mut record = Self::default();
        for _ in 0..input.number::<u64>()? {
            let (kind, at) = (input.text()?.parse()?, input.number()?);
            record.unpaid.push(Reward { kind, at, id: input.text()?.into(), points: 0 });
        }
        if input.number::<u8>()? == 1 {
            let first = input.text()?.parse()?;
            let values = unframe(input.sized()?).ok_or_else(|| input.damaged())?;
            record.copy = Some(KeyCopy {
                first,
                values: values.into_iter().map(Vec::from).collect(),
                renewed_on: input.text()?.parse()?,
                kept_days: input.number()?,
            });
        }
        Ok(record)
    }

    fn save_version_2(&self) -> Result<Vec<u8>> {
        let mut out = FORMAT.writer();
        let Account { pages, cards, freezes, excused, debts, undone, adjustments, archive, zone } =
            &self.account;
        write_list(&mut out, &self.unpaid, write_reward)?;
        write_list(&mut out, self.copy.as_slice(), write_copy)?;
        [pages, cards, undone].into_iter().try_for_each(|&count| out.packed(count))?;
        write_list(&mut out, freezes.as_slice(), write_freezes)?;
        write_days(&mut out, excused.iter().copied())?;
        write_list(&mut out, &debts.0, write_debt)?;
        write_list(&mut out, adjustments, |out, &(hash, day)| {
            out.number(hash)?;
            out.packed(day.0)
        })?;
        write_list(&mut out, archive.as_slice(), |out, days| write_days(out, days.dates()))?;
        zone.iter().try_for_each(|zone| out.packed_bytes(zone.as_bytes()))?;
        Ok(out.finish())
    }

    fn read_version_2(input: &mut Reader) -> Result<Self> {
        let unpaid = read_list(input, read_reward)?;
        let copy = read_list(input, read_copy)?.pop();
        let account = Account {
            pages: read_count(input, MOST_PAGES)?,
            cards: input.packed()?,
            undone: read_count(input, u32::MAX - 1)?,
            freezes: read_list(input, read_freezes)?.pop(),
            excused: read_days(input)?,
            debts: Debts(read_list(input, read_debt)?),
            adjustments: read_list(input, |input| Ok((input.number()?, read_date(input)?)))?,
            archive: read_list(input, read_days)?.pop().map(SignIns::from_dates),
            zone: if input.is_at_end() { None } else { Some(read_text(input)?.into()) },
        };
        Ok(Self { unpaid, copy, account })
    }
}

fn write_list<T>(
    out: &mut Writer,
    items: &[T],
    write: impl Fn(&mut Writer, &T) -> Result<()>,
) -> Result<()> {
    out.packed(items.len() as u64)?;
    items.iter().try_for_each(|item| write(out, item))
}

fn read_list<T>(input: &mut Reader, read: impl Fn(&mut Reader) -> Result<T>) -> Result<Vec<T>> {
    (0..input.packed::<u32>()?).map(|_| read(input)).collect()
}

fn read_count(input: &mut Reader, most: u32) -> Result<u32> {
    let count = input.packed()?;
    input.check(count <= most).map(|()| count)
}

fn read_date(input: &mut Reader) -> Result<Date> {
    read_count(input, Date::MAX.0).map(Date)
}

fn read_text<'s>(input: &mut Reader<'s>) -> Result<&'s str> {
    str::from_utf8(input.packed_bytes()?).map_err(|_| input.damaged())
}

fn write_reward(out: &mut Writer, reward: &Reward) -> Result<()> {
    out.packed_bytes(reward.kind.name().as_bytes())?;
    out.packed(reward.at)?;
    out.packed_bytes(reward.id.as_bytes())?;
    out.packed(reward.points)
}

fn read_reward(input: &mut Reader) -> Result<Reward> {
    Ok(Reward {
        kind: read_text(input)?.parse()?,
        at: input.packed()?,
        id: read_text(input)?.into(),
        points: input.packed()?,
    })
}

/// Neighbouring keys mostly have one length, which is then written once for all of them.
fn write_copy(out: &mut Writer, copy: &KeyCopy) -> Result<()> {
    [copy.first.0, copy.renewed_on.0, copy.kept_days]
        .into_iter()
        .try_for_each(|n| out.packed(n))?;
    let alike = copy.values.chunk_by(|one, next| one.len() == next.len());
    write_list(out, &Vec::from_iter(alike.flat_map(|values| values.chunks(255))), |out, values| {
        out.packed(values.len() as u64)?;
        out.packed_bytes(&values.concat())
    })
}

fn read_copy(input: &mut Reader) -> Result<KeyCopy> {
    let (first, renewed_on, kept_days) = (read_date(input)?, read_date(input)?, input.packed()?);
    let groups = read_list(input, |input| {
        let count = usize::from(input.packed::<u8>()?);
        let joined = input.packed_bytes()?;
        input.check(count > 0 && joined.len() % count == 0)?;
        let len = joined.len() / count;
        Ok(Vec::from_iter((0..count).map(|index| joined[index * len..][..len].to_vec())))
    })?;
    Ok(KeyCopy { first, values: groups.concat(), renewed_on, kept_days })
}

fn write_freezes(out: &mut Writer, freezes: &Freezes) -> Result<()> {
    let Freezes { since, earned, granted, length, forgiven } = *freezes;
    [since.0, earned, granted, length, forgiven].into_iter().try_for_each(|n| out.packed(n))
}

fn read_freezes(input: &mut Reader) -> Result<Freezes> {
    Ok(Freezes {
        since: read_date(input)?,
        earned: input.packed::<u16>()?.into(),
        granted: input.packed::<u16>()?.into(),
        length: read_count(input, Date::MAX.0)?,
        forgiven: input.packed()?,
    })
}

/// The first day, and a bitmap from that day on. The days are in order.
fn write_days(out: &mut Writer, days: impl Iterator<Item = Date>) -> Result<()> {
    let mut days = days.peekable();
    let first = days.peek().copied().unwrap_or(Date::MIN);
    let offsets = Vec::from_iter(days.map(|date| date.0 - first.0));
    out.packed(first.0)?;
    out.packed_bytes(Bitmap::from_offsets(&offsets)?.as_bytes())
}

fn read_days(input: &mut Reader) -> Result<Vec<Date>> {
    let first = read_date(input)?;
    let offsets = Bitmap::new(input.packed_bytes()?).offsets()?;
    let days = offsets.into_iter().map(|offset| first.offset(offset.into()));
    days.collect::<Option<_>>().ok_or_else(|| input.damaged())
}

fn write_debt(out: &mut Writer, &(name, debt): &(Name, u64)) -> Result<()> {
    let numbers: &[u32] = match name {
        Name::Every => &[0],
        Name::Milestone(days) => &[1, days],
        Name::MonthTotal(days, month) => &[2, days, month.first_day().0],
        Name::Points => &[3],
    };
    numbers.iter().try_for_each(|&number| out.packed(number))?;
    out.packed(debt)
}

fn read_debt(input: &mut Reader) -> Result<(Name, u64)> {
    let name = match input.packed::<u8>()? {
        0 => Name::Every,
        1 => Name::Milestone(input.packed()?),
        2 => Name::MonthTotal(input.packed()?, read_date(input)?.month()),
        3 => Name::Points,
        _ => return Err(input.damaged()),
    };
    Ok((name, input.packed()?))
}
