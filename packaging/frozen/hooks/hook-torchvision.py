"""torch loads torchvision's operators by path, under names that change between releases."""

from PyInstaller.utils.hooks import collect_dynamic_libs

binaries = collect_dynamic_libs("torchvision", search_patterns=["*.so", "*.pyd", "*.dll"])
# TorchScript reads source.
module_collection_mode = "pyz+py"
