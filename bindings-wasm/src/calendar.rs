use daybits::{CalendarOptions, Cell, CheckIn, Grid, Refusal};
use js_sys::JsString;
use wasm_bindgen::prelude::*;

use crate::convert::{Result, array, object, parse, parse_or_default, text, text_or_null};
use crate::signin::{Rules, read, streak_object};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(extends = Rules, typescript_type = "object")]
    pub type Options;
    #[wasm_bindgen(method, getter, js_name = makeupDays)]
    fn makeup_days(this: &Options) -> u32;
    #[wasm_bindgen(method, getter, js_name = makeupsPerMonth)]
    fn makeups_per_month(this: &Options) -> Option<u32>;
    #[wasm_bindgen(method, getter, js_name = madeUp)]
    fn made_up(this: &Options) -> Option<JsString>;
    #[wasm_bindgen(method, getter, js_name = rewardEvery)]
    fn reward_every(this: &Options) -> Option<u32>;
    #[wasm_bindgen(method, getter)]
    fn milestones(this: &Options) -> Vec<u32>;
    #[wasm_bindgen(method, getter, js_name = weekStart)]
    fn week_start(this: &Options) -> JsValue;
}

impl Options {
    pub fn read(&self) -> Result<CalendarOptions> {
        Ok(CalendarOptions {
            rules: self.streak_rules()?,
            makeup_days: self.makeup_days(),
            makeups_per_month: self.makeups_per_month(),
            made_up: self.made_up().as_ref().map(read).transpose()?,
            reward_every: self.reward_every(),
            milestones: self.milestones(),
            week_start: parse_or_default(&self.week_start())?,
        })
    }
}

fn cell_object(cell: Cell) -> JsValue {
    object(&[
        ("date", text(cell.date)),
        ("state", cell.state.name().into()),
        ("today", cell.today.into()),
        ("inStreak", cell.in_streak.into()),
        ("nextReward", cell.next_reward.into()),
    ])
}

fn grid_object(grid: Grid) -> JsValue {
    let weeks = grid
        .weeks
        .iter()
        .map(|week| array(week.iter().map(|cell| cell.map_or(JsValue::NULL, cell_object))));
    let reward = grid.next_reward.map_or(JsValue::NULL, |next| {
        object(&[
            ("length", next.length.into()),
            ("previous", next.previous.into()),
            ("remaining", next.remaining.into()),
            ("date", text(next.date)),
        ])
    });
    object(&[
        ("weeks", array(weeks)),
        ("signed", grid.signed.into()),
        ("streak", streak_object(grid.streak)),
        ("nextReward", reward),
    ])
}

#[wasm_bindgen]
pub fn month_grid(
    days: &JsString,
    month: &JsString,
    today: &JsString,
    options: &Options,
) -> Result<JsValue> {
    Ok(grid_object(read(days)?.month_grid(parse(month)?, parse(today)?, &options.read()?)?))
}

#[wasm_bindgen]
pub fn year_grid(
    days: &JsString,
    year: u16,
    today: &JsString,
    options: &Options,
) -> Result<JsValue> {
    Ok(grid_object(read(days)?.year_grid(year.into(), parse(today)?, &options.read()?)?))
}

#[wasm_bindgen]
pub fn check_in(
    days: &JsString,
    date: &JsString,
    today: &JsString,
    options: &Options,
) -> Result<JsValue> {
    Ok(decision_object(read(days)?.check_in(parse(date)?, parse(today)?, &options.read()?)?))
}

pub fn decision_object(decision: CheckIn) -> JsValue {
    let writes = decision.writes.iter().map(|bit| {
        object(&[
            ("date", text(bit.date)),
            ("key", text(&bit.key)),
            ("offset", bit.offset.into()),
            ("mark", bit.mark.into()),
        ])
    });
    object(&[
        ("accepted", decision.accepted.into()),
        ("reason", text_or_null(decision.reason.map(Refusal::name))),
        ("needs", text_or_null(decision.needs)),
        ("writes", array(writes)),
        ("streak", streak_object(decision.streak)),
        ("rewards", array(decision.rewards)),
    ])
}
