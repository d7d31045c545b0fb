"""Putting a deployed tool's results straight into a workspace."""

from overread.domain.inventory import Profile
from overread.store.workspace import Workspace


def stock_tool(folder, name, results, exams=None, **profile):
    workspace = Workspace(folder)
    try:
        with workspace.tool_files.changing(name, create=True) as file:
            file.write_results(results)
            file.put("profile", Profile(**profile))
            if exams is not None:
                file.write("exams", exams)
    finally:
        workspace.close()
