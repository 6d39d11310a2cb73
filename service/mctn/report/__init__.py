"""From many calls or rows to the ones that need attention, and the groups and topics behind them.

files → items → a draft → (the model) → entries → the report
"""

from mctn.report.draft import Draft, read_report, report_include
from mctn.report.files import File, find_files
from mctn.report.shapes import Report

__all__ = ["Draft", "File", "Report", "find_files", "read_report", "report_include"]
