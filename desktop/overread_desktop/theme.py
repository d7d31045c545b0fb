"""Fonts, colours and icons."""

from functools import cache
from string import Template

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication, QWidget

from overread.domain.palette import DARK, LIGHT, Palette
from overread_resources import resource_path

PALETTES = {"dark": DARK, "light": LIGHT}
_ICON_PIXELS = 80


@cache
def prepare_application() -> None:
    for file in resource_path("fonts").glob("*.ttf"):
        QFontDatabase.addApplicationFont(str(file))
    font = QFont("Noto Sans")
    font.setPixelSize(13)
    QApplication.setStyle("Fusion")
    QApplication.setFont(font)
    QApplication.setApplicationName("Overread")


def apply_theme(window: QWidget, palette: Palette) -> None:
    # Qt's own file dialogs and placeholder text take these, not the style sheet's.
    colours = QPalette(QColor(palette.raised), QColor(palette.background))
    colours.setColor(QPalette.ColorRole.Base, QColor(palette.surface))
    colours.setColor(QPalette.ColorRole.PlaceholderText, QColor(palette.muted))
    colours.setColor(QPalette.ColorRole.Highlight, QColor(palette.accent))
    QApplication.setPalette(colours)
    verdict_rules = "\n".join(
        f'QLabel[verdict="{verdict}"] {{ color: {colour}; }}\n'
        f'#banner[verdict="{verdict}"] {{ background: {palette.tint(colour, 0.12)}; '
        f"border: 1px solid {palette.tint(colour, 0.45)}; border-radius: 8px; }}"
        for verdict, colour in palette.verdicts.items()
    )
    sheet = Template(resource_path("window.qss").read_text(encoding="utf-8"))
    window.setStyleSheet(
        sheet.substitute(
            vars(palette),
            selected=palette.tint(palette.accent, 0.22),
            faint=palette.tint(palette.muted, 0.55),
            verdict_rules=verdict_rules,
            icons=resource_path("icons").as_posix(),
        )
    )


def icon(name: str, colour: str = "") -> QIcon:
    svg = resource_path(f"icons/{name}.svg").read_text(encoding="utf-8")
    pixmap = QPixmap(_ICON_PIXELS, _ICON_PIXELS)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(QByteArray(svg.replace("currentColor", colour).encode())).render(painter)
    return QIcon(pixmap)
