"""CSV and Parquet files of events, which DuckDB reads as text or as they are typed."""

from .files import are_events
from .load import Events, read_events

__all__ = ["Events", "are_events", "read_events"]
