//! One binary holds every test, because each further one takes seconds to link.

mod activity;
mod bitmap;
mod cases;
mod compat;
mod compat_activity;
mod golden;
mod guesses;
mod ids;
mod inspect;
mod rdb;
mod redis;
mod rules;
mod streaks;
mod wild;
