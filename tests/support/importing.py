"""Importing small tables into tools of one shared workspace."""

from datetime import date

from overread.domain.results import ANALYSED, STATUS_WORDS
from overread.store.workspace import Workspace


class Importer:
    def __init__(self, session, folder, tool):
        self.session, self.folder, self.tool = session, folder, tool

    def __call__(self, table, command="results import", **options):
        """The table is a path, or its lines."""
        if isinstance(table, list):
            (self.folder / "feed.csv").write_text("\n".join(table) + "\n", encoding="utf-8")
            table = self.folder / "feed.csv"
        return self.session.run(command, file=table, tool=self.tool, **options)

    def run(self, command, **options):
        return self.session.run(command, tool=self.tool, **options)

    def results(self):
        workspace = Workspace(self.session.workspace)
        try:
            with workspace.tool_files.reading(self.tool) as file:
                return file.results().standing()
        finally:
            workspace.close()

    def said(self):
        """By finding and accession: the flag, or why there is none."""
        rows, said = self.results(), {}
        for at, status in enumerate(rows.status):
            word = int(rows.flag[at]) if status == ANALYSED else STATUS_WORDS[status]
            of_finding = said.setdefault(rows.finding.at(at), {})
            assert rows.accession.at(at) not in of_finding
            of_finding[rows.accession.at(at)] = word
        return said

    def days(self):
        return [date.fromordinal(day).isoformat() for day in self.results().day]

    def totals(self, *names):
        periods = self.run("monitor")["periods"]
        return [sum(period[name] for period in periods) for name in names]
