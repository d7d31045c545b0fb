"""ctypes loads llama.cpp from the package's own folder."""

from PyInstaller.utils.hooks import collect_dynamic_libs, copy_metadata

binaries = collect_dynamic_libs("llama_cpp", search_patterns=["*.dll", "*.dylib", "*.so", "*.so.1"])
datas = copy_metadata("llama_cpp_python")
hiddenimports = ["llama_cpp.mtmd_cpp", "llama_cpp._logger"]
