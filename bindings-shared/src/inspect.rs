//! The result of a host's `inspect`.

use daybits::inspect::{Family, Holds, Need, Offer};
use daybits::keys::Options;

use crate::to_data::words;
use crate::{Data, ToData};

words!(Holds, Need);

/// A family goes as its fields. `keys` is the options of a `KeyPattern` for its pattern, or null.
impl ToData for Family {
    fn to_data(self) -> Data {
        Data::Options(vec![
            ("pattern", self.pattern.to_data()),
            ("example", Data::Bytes(self.example)),
            ("count", self.count.to_data()),
            ("holds", self.holds.to_data()),
            ("keys", self.keys.as_ref().map(|keys| options_of(keys.as_options())).to_data()),
            ("start", self.start.to_data()),
            ("end", self.end.to_data()),
            ("shift", self.shift.to_data()),
            ("gaps", self.gaps.to_data()),
            ("strays", self.strays.to_data()),
            ("notes", self.notes.to_data()),
            ("warnings", self.warnings.to_data()),
            ("offers", self.offers.to_data()),
            ("not_users", self.not_users.to_data()),
        ])
    }
}

impl ToData for Offer {
    fn to_data(self) -> Data {
        Data::Options(vec![
            ("pattern", self.pattern.to_data()),
            ("options", options_of(&self.options)),
            ("needs", self.needs.to_data()),
            ("meaning", self.meaning.to_data()),
            ("not_users", self.not_users.to_data()),
        ])
    }
}

fn options_of(options: &Options) -> Data {
    Data::Options(vec![
        ("shift", options.shift.unsigned_abs().to_data()),
        ("serializer", options.serializer.to_data()),
        ("map_ids", options.map_ids.to_data()),
    ])
}
