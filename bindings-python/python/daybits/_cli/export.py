"""`daybits export`."""

import sys
from argparse import Namespace

from .._error import Error
from .._extras import require
from .._progress import progress_bar
from .._report import Subject
from .events import read_events
from .families import whole_family
from .kinds import kinds_of
from .output import replacing
from .selection import choose, of_days
from .source import Source
from .subjects import is_of_events, print_doubts, print_left_out
from .terminal import say


def export(source: Source, arguments: Namespace) -> None:
    if not arguments.output.lower().endswith((".parquet", ".pq")):
        raise Error(f"export writes Parquet: name the file .parquet, not {arguments.output}")
    parquet = require("pyarrow.parquet", "parquet")
    pa = require("pyarrow", "parquet")
    with replacing(arguments.output, source) as draft:
        subjects = subjects_of(source, arguments)
        print_doubts(subjects)
        streams = [pa.RecordBatchReader.from_stream(subject.activity) for subject in subjects]

        id_types = {stream.schema.field("uid").type for stream in streams}
        columns = [
            ("uid", id_types.pop() if len(id_types) == 1 else pa.string()),
            ("date", pa.date32()),
        ]
        # Several subjects are told apart as `by_event` expects.
        schema = pa.schema(columns + ([("event", pa.string())] if len(subjects) > 1 else []))
        rows = 0
        with (
            parquet.ParquetWriter(draft, schema) as writer,
            progress_bar(source.shows_progress, " rows") as step,
        ):
            for subject, stream in zip(subjects, streams, strict=True):
                for batch in stream:
                    arrays = [*batch.columns, pa.repeat(subject.name, len(batch))]
                    writer.write_batch(
                        pa.record_batch(arrays[: len(schema)], schema.names).cast(schema)
                    )
                    rows += len(batch)
                    step(len(batch))
    names = ", ".join(subject.name for subject in subjects)
    say(f"Wrote {rows:,} events of {names} to {arguments.output}", file=sys.stderr)


def subjects_of(source: Source, arguments: Namespace) -> list[Subject]:
    if is_of_events(source, arguments):
        with read_events(source, arguments) as events:
            return kinds_of(events, arguments)
    choices, unsettled = choose(source, arguments)
    subjects = [whole_family(choice, source) for choice in of_days(choices, unsettled)]
    print_left_out(unsettled)
    return subjects
