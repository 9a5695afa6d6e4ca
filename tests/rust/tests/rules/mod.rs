//! A product's rules and its check-ins, against a model that walks forward a day at a time.

mod app;
mod board;
mod database;
mod draws;
mod live;
mod model;
mod processes;
mod promises;
mod record;
mod request;
mod rewards;
mod routes;
mod simulation;
mod sql;
mod statuses;
mod store;
mod stores;
mod travel;
mod user;
mod walk;
mod world;
mod worth;
