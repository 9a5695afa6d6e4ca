//! Tables in and out through Arrow's C interface. No row becomes a Python object.

mod blame;
mod cells;
mod clock;
mod dates;
mod export;
mod foreign;
mod from_numpy;
mod ids;
mod kinds;
mod labels;
mod loader;
mod stream;
mod text_dates;
mod texts;

pub use export::{event_stream, table_stream};
pub use labels::add_labels;
pub use loader::FrameLoader;
pub use stream::ArrowStream;
