"""The situation report, a PDF. Its libraries load slowly, so import it only to make one."""

from scenesift.view.report.document import write_report

__all__ = ["write_report"]
