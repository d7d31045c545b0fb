from overread.domain.inventory import Tool
from overread_desktop.pages.monitor.panel import ToolPanel


class RatesPanel(ToolPanel):
    title = "Flag rate"

    def show_tool(self, tool: Tool) -> None:
        self.tool = tool
