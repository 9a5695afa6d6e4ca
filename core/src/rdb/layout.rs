//! How each record of an RDB file is laid out.
//!
//! No record states its size, so to step over one is to walk it. Each is described here as a list
//! of parts, named as Redis names them, and `skip.rs` walks any such list.

use Part::{All, Bytes, Each, Length, Module, OneOf, Text};

#[derive(Clone, Copy)]
pub(super) enum Part {
    /// A number, in RDB's encoding of lengths.
    Length,
    /// A string, in any of RDB's encodings.
    Text,
    Bytes(u64),
    /// A count, and then these parts that many times.
    Each(&'static [Part]),
    /// These parts, one after another.
    All(&'static [Part]),
    /// A tag, and then the part that it picks.
    OneOf(&'static [Part]),
    /// Tagged values, up to the tag 0.
    Module,
    /// A score as text, in the oldest sorted sets.
    TextScore,
    /// A count, a cursor that may be absent, and then that many items.
    Array,
    /// A hash template's id, and then a string for each of that template's fields.
    TemplateValues,
}

/// Forks give some numbers different meanings.
#[derive(Clone, Copy)]
pub(super) enum Server {
    /// With its RDB version. Dragonfly poses as an old one.
    Redis(u64),
    Valkey,
}

/// What a key holds.
#[derive(Clone, Copy)]
pub(crate) struct Kind {
    pub name: &'static str,
    pub(super) parts: &'static [Part],
}

impl Kind {
    pub fn is_string(self) -> bool {
        self.name == "string"
    }
}

/// The RDB version of Redis 8.10.
pub(super) const TEMPLATES_FROM: u64 = 15;

const MILLISECONDS: Part = Bytes(8);
const DOUBLE: Part = Bytes(8);
/// A small collection in one string: a ziplist, listpack or intset.
const PACKED: Part = Text;
const FIELD_AND_VALUE: Part = All(&[Text, Text]);
const MODULE_ID: Part = Length;

/// What the tags 1 to 5 of a module's data stand for: two kinds of integer, two of float, a string.
pub(super) const MODULE_VALUES: &[Part] = &[Length, Length, Bytes(4), DOUBLE, Text];
pub(super) const ARRAY_CURSOR: Part = OneOf(&[Bytes(0), Length]);
/// An index, and a value that is a string, an integer, a float or a short string.
pub(super) const ARRAY_ITEM: Part = All(&[Length, OneOf(&[Text, Bytes(8), DOUBLE, Text])]);

/// The parts of a stream. Each version of Redis has added to them.
mod stream {
    use super::{All, Bytes, Each, Length, MILLISECONDS, PACKED, Part, Text};

    const NAME: Part = Text;
    const COUNT: Part = Length;
    const ID: Part = All(&[Length, Length]);
    const RAW_ID: Part = Bytes(16);

    /// The nodes, how many entries they hold, and the last id.
    const ENTRIES_6: Part = All(&[Each(&[Text, PACKED]), COUNT, ID]);
    /// Also the first id, the highest deleted id, and how many entries were ever added.
    const ENTRIES: Part = All(&[ENTRIES_6, ID, ID, COUNT]);

    /// Entries that were delivered and not acknowledged: when, and how often.
    const PENDING: Part = Each(&[RAW_ID, MILLISECONDS, COUNT]);
    /// When each was last seen, and its pending ids.
    const CONSUMERS_6: Part = Each(&[NAME, MILLISECONDS, Each(&[RAW_ID])]);
    /// Also when each was last active.
    const CONSUMERS: Part = Each(&[NAME, MILLISECONDS, MILLISECONDS, Each(&[RAW_ID])]);

    const GROUP_6: Part = All(&[NAME, ID, PENDING, CONSUMERS_6]);
    /// Also how many entries it has read.
    const GROUP_7_0: Part = All(&[NAME, ID, COUNT, PENDING, CONSUMERS_6]);
    const GROUP: Part = All(&[NAME, ID, COUNT, PENDING, CONSUMERS]);

    /// Two settings, each idempotent producer's ids, and two counters.
    const PRODUCERS: Part = All(&[Length, Length, Each(&[NAME, Each(&[Text, ID])]), COUNT, COUNT]);

    pub const REDIS_6: &[Part] = &[ENTRIES_6, Each(&[GROUP_6])];
    pub const REDIS_7_0: &[Part] = &[ENTRIES, Each(&[GROUP_7_0])];
    pub const REDIS_7_2: &[Part] = &[ENTRIES, Each(&[GROUP])];
    pub const REDIS_8_6: &[Part] = &[ENTRIES, Each(&[GROUP]), PRODUCERS];
    /// Each group ends in one more list of ids.
    pub const REDIS_8_8: &[Part] = &[ENTRIES, Each(&[GROUP, Each(&[RAW_ID])]), PRODUCERS];
}

/// The layout of a key's value.
pub(super) fn value(kind: u8, server: Server) -> Option<Kind> {
    use Server::{Redis, Valkey};
    let (name, parts): (_, &[Part]) = match (kind, server) {
        (0, _) => ("string", &[Text]),

        (1, _) => ("list", &[Each(&[Text])]),
        (10, _) => ("list", &[PACKED]),
        (14, _) => ("list", &[Each(&[PACKED])]),
        // Each node says whether it is packed or one plain item.
        (18, _) => ("list", &[Each(&[Length, Text])]),

        (2, _) => ("set", &[Each(&[Text])]),
        (11 | 20, _) => ("set", &[PACKED]),

        (3, _) => ("sorted set", &[Each(&[Text, Part::TextScore])]),
        (5, _) => ("sorted set", &[Each(&[Text, DOUBLE])]),
        (12 | 17, _) => ("sorted set", &[PACKED]),

        (4, _) => ("hash", &[Each(&[FIELD_AND_VALUE])]),
        (9 | 13 | 16, _) => ("hash", &[PACKED]),
        // Hashes whose fields expire. Since its 7.4 release, Redis puts the earliest expiry first.
        (22, Valkey) => ("hash", &[Each(&[FIELD_AND_VALUE, MILLISECONDS])]),
        (22, Redis(_)) => ("hash", &[Each(&[Length, FIELD_AND_VALUE])]),
        (23, Redis(_)) => ("hash", &[PACKED]),
        (24, Redis(_)) => ("hash", &[MILLISECONDS, Each(&[Length, FIELD_AND_VALUE])]),
        (25, Redis(_)) => ("hash", &[MILLISECONDS, PACKED]),
        // Hashes that take their field names from a template.
        (30, Redis(TEMPLATES_FROM..)) => ("hash", &[PACKED]),
        (32, Redis(TEMPLATES_FROM..)) => ("hash", &[Part::TemplateValues]),

        (15, _) => ("stream", stream::REDIS_6),
        (19, _) => ("stream", stream::REDIS_7_0),
        (21, _) => ("stream", stream::REDIS_7_2),
        (26, Redis(_)) => ("stream", stream::REDIS_8_6),
        (27, Redis(_)) => ("stream", stream::REDIS_8_8),

        (7, _) => ("module's value", &[MODULE_ID, Module]),
        (28, Redis(_)) => ("array", &[Part::Array]),
        _ => return None,
    };
    Some(Kind { name, parts })
}

/// The layout of a record that is not a key, and that the reader has no use for.
pub(super) fn aside(opcode: u8, server: Server) -> Option<&'static [Part]> {
    use Server::{Redis, Valkey};
    Some(match (opcode, server) {
        (253, _) => &[Bytes(4)],          // an expiry in seconds, before Redis 2.6
        (251, _) => &[Length, Length],    // table sizes
        (249, _) => &[Bytes(1)],          // the next key's use count
        (248, _) => &[Length],            // its idle time
        (247, _) => &[MODULE_ID, Module], // a module's own data
        (245, _) => &[Text],              // a function library
        (243, Redis(_)) => &[Each(&[Bytes(4), Module])], // the next key's metadata
        (243, Valkey) => &[Text, Each(&[Length, Length])], // a slot import in progress
        (107, Redis(_)) => &[Length],     // Redis Enterprise's use count
        _ => return None,
    })
}
