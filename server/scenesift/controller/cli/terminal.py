"""Writing for a person. Results go to standard output, and everything else to standard error."""

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

results = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
notes = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)


def progress_bar(doing: str) -> Progress:
    columns = (TextColumn(doing), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    return Progress(*columns, console=notes, refresh_per_second=4, redirect_stdout=False)
