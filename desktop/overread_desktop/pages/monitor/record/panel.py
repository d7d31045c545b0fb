from overread.domain.inventory import Tool
from overread_desktop.pages.monitor.panel import ToolPanel


class RecordPanel(ToolPanel):
    title = "About the tool"

    def show_tool(self, tool: Tool) -> None:
        self.tool = tool
