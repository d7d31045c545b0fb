from overread.domain.inventory import Tool
from overread_desktop.pages.monitor.panel import ToolPanel


class InputsPanel(ToolPanel):
    title = "Inputs"

    def show_tool(self, tool: Tool) -> None:
        self.tool = tool
