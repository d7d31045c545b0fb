"""What our dependencies find by name, by entry point or by path, which PyInstaller cannot see."""

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

hiddenimports = [
    "gdcm",
    "jpeg_ls",
    "openjpeg",
    "pylibjpeg",
    "pylibjpeg.utils",
    # pyHanko asks for a time zone, and conda's Python looks for them where it was installed.
    "tzdata",
    *collect_submodules("pkcs11"),
    # A whole pickled network names its classes.
    *collect_submodules("timm.layers"),
    *collect_submodules("torchvision.models"),
    *collect_submodules("monai"),
]
# Versions are part of a score's provenance; pylibjpeg finds its codec through the metadata.
_ASKED_ABOUT = """
    huggingface_hub matplotlib monai nibabel numpy onnx onnxruntime pandas pillow pydantic pydicom
    pyhanko pyjpegls pylibjpeg pylibjpeg-openjpeg pyside6-essentials python-gdcm reportlab
    safetensors scipy simpleitk timm tokenizers torch torchvision
"""
datas = [entry for name in _ASKED_ABOUT.split() for entry in copy_metadata(name)]
datas += collect_data_files("_gdcm", includes=["XML/*"])
datas += collect_data_files("reportlab", includes=["fonts/Vera*"])
