"""Sets Overread up in .venv, if that is needed, and runs it. Needs only the standard library.

python3 packaging/dev.py setup         install, and retry whatever failed before
python3 packaging/dev.py test [ARGS]   run pytest in the top folder of the checkout
python3 packaging/dev.py demo          run the demo
python3 packaging/dev.py build [ARGS]  build the offline archive; `build --help` says more
python3 packaging/dev.py [ARGS]        run `overread ARGS`; with none, open the window
"""

import os
import subprocess
import sys
from pathlib import Path

# Ahead of the other imports, which an older Python cannot read.
if sys.version_info < (3, 11):  # noqa: UP036
    sys.stderr.write("Overread needs Python 3.11 or newer. Install it, and run this with it.\n")
    sys.exit(2)

from dev_assistant import ensure_assistant
from dev_console import SetupError, say
from dev_environment import Environment
from dev_qt import ensure_qt_libraries


def main(arguments: list[str]) -> int:
    environment = Environment(Path(__file__).resolve().parent.parent)
    command = arguments[0] if arguments else None
    only_setup = command == "setup"
    if only_setup and arguments[1:]:
        say("`setup` takes no arguments.")
        return 2
    try:
        environment.ensure(recheck=only_setup)
        ensure_qt_libraries(environment.folder, retry=only_setup)
        ensure_assistant(environment, retry=only_setup)
        if only_setup:
            say("Set-up is done. Try: python3 packaging/dev.py demo")
            return 0
        if command == "test":
            os.chdir(environment.root)
            options = arguments[1:] or ["--numprocesses=2", "--dist=loadgroup"]
            return hand_over(environment.program("pytest"), options)
        if command == "build":
            script = str(environment.root / "packaging" / "build.py")
            return hand_over(environment.program("python"), [script, *arguments[1:]])
        return hand_over(environment.program("overread"), arguments)
    except (SetupError, OSError) as error:
        say(f"Set-up failed. {error}")
        return 1
    except KeyboardInterrupt:
        say("Stopped. Run the same command again to go on.")
        return 130


def hand_over(program: Path, arguments: list[str]) -> int:
    os.environ["PATH"] = os.pathsep.join([str(program.parent), *os.get_exec_path()])
    if sys.platform == "win32":  # where exec returns at once and loses the exit status
        return subprocess.call([program, *arguments])
    return os.execv(program, [str(program), *arguments])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
