//! Serde for the types with invariants. Decoding goes through their constructors.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Bitmap, BloomFilter, Date, IdMap, KeyOptions, KeyPattern, Month, SignIns, Weekday};

/// Serialises a type as a plainer one.
macro_rules! through {
    ($($type:ty as $plain:ty: $encode:expr, $decode:expr;)+) => {$(
        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                let encode: fn(&Self) -> $plain = $encode;
                encode(self).serialize(serializer)
            }
        }

        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let decode: fn($plain) -> crate::Result<Self> = $decode;
                decode(Deserialize::deserialize(deserializer)?).map_err(D::Error::custom)
            }
        }
    )+};
}

through! {
    Date as String: Self::to_string, |text| text.parse();
    Month as String: Self::to_string, |text| text.parse();
    Weekday as String: |day| day.name().into(), |text| text.parse();
    SignIns as String: Self::to_string, |text| text.parse();
    Bitmap as String: Self::to_base64, |text| Self::from_base64(&text);
    KeyPattern as (String, KeyOptions):
        |keys| (keys.to_string(), keys.options()), |(text, options)| Self::new(&text, options);
}

/// Serialises a type as the base64 of its saved form.
macro_rules! saved {
    ($($type:ty),+) => {$(
        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                Bitmap::new(self.save().map_err(serde::ser::Error::custom)?).serialize(serializer)
            }
        }

        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                Self::load(Bitmap::deserialize(deserializer)?.as_bytes()).map_err(D::Error::custom)
            }
        }
    )+};
}

saved!(BloomFilter, IdMap, crate::Table);
