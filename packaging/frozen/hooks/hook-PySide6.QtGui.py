"""Only the plugins that a desktop needs. The rest would bring GTK, a VNC server and QML along."""

from pathlib import Path

from PyInstaller.utils.hooks.qt import add_qt6_dependencies

_WANTED_FOLDERS = (
    "iconengines",
    "styles",
    "wayland-decoration-client",
    "wayland-shell-integration",
)
_WANTED = (
    "compose",
    "ibus",
    "qico",
    "qoffscreen",
    "qsvg",
    "qwayland",
    "qwindows",
    "qxcb.",
    "portal",
)

hiddenimports, _plugins, datas = add_qt6_dependencies(__file__)
binaries = [
    (source, folder)
    for source, folder in _plugins
    if "plugins" not in folder
    or Path(folder).name in _WANTED_FOLDERS
    or any(name in Path(source).name for name in _WANTED)
]
