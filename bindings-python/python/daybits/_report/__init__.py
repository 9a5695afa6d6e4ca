"""The report: one HTML page with no script, for the command and for `Activity.report`."""

from .page import Report, html_of
from .subject import ONE_DAY, Subject, active_days

__all__ = ["ONE_DAY", "Report", "Subject", "active_days", "html_of"]
