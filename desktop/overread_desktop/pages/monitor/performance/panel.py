from overread.domain.inventory import Tool
from overread_desktop.pages.monitor.panel import ToolPanel


class PerformancePanel(ToolPanel):
    title = "Performance"

    def show_tool(self, tool: Tool) -> None:
        self.tool = tool
