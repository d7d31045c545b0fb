#!/bin/sh
# Installs this folder for one user, without administrator rights. With --remove, takes it away.
# That includes the model pack. Workspaces, and models that the user installed, are never touched.
set -eu

here=$(dirname "$(readlink -f "$0")")
data=${XDG_DATA_HOME:-$HOME/.local/share}
program=$HOME/.local/opt/overread
models=$HOME/.local/opt/overread-models
link=$HOME/.local/bin/overread
entry=$data/applications/overread.desktop
icon=$data/icons/hicolor/scalable/apps/overread.svg

fail() { echo "install.sh: $*" >&2; exit 1; }

refuse_if_running() {
    for running in /proc/[0-9]*/exe; do
        case $(readlink "$running" 2>/dev/null) in
            "$program"/*) fail "Overread is running. Close it, and try again." ;;
        esac
    done
}

# The copy is checked before it takes the place of what is there.
put() {
    rm -rf "$2.new"
    cp -RP "$1" "$2.new" || { rm -rf "$2.new"; fail "$1 could not be copied. Is the disk full?"; }
    if ! (cd "$2.new" && sha256sum --check --quiet SHA256SUMS); then
        rm -rf "$2.new"
        fail "$1 is damaged, so it was not installed. Copy or unpack it again."
    fi
    rm -rf "$2"
    mv "$2.new" "$2"
}

case ${1:-} in
    "") ;;
    --remove)
        refuse_if_running
        [ "$(readlink "$link")" != "$program/overread" ] || rm -f "$link"
        rm -rf "$program" "$models" "$entry" "$icon"
        echo "Overread is removed. What it stored is kept, by default in $data/overread."
        exit ;;
    *) fail "The only option is --remove." ;;
esac

[ -x "$here/overread" ] || fail "Run this from the unpacked archive, on a Linux file system."
refuse_if_running
mkdir -p "${program%/*}" "${link%/*}" "${entry%/*}" "${icon%/*}"
[ "$here" = "$program" ] || put "$here" "$program"
if [ -d "${here%/*}/overread-models" ] && [ "${here%/*}/overread-models" != "$models" ]; then
    put "${here%/*}/overread-models" "$models"
    echo "The model pack is installed."
fi
ln -sf "$program/overread" "$link"
cp "$program/overread.svg" "$icon"
quoted=$(printf %s "$program/overread" | sed -e 's/\\/\\\\\\\\/g; s/["`$]/\\\\&/g; s/%/%%/g')
cat >"$entry" <<END
[Desktop Entry]
Type=Application
Name=Overread
Comment=Keep watch on imaging AI
Exec="$quoted"
Icon=overread
Terminal=false
Categories=Science;MedicalSoftware;
StartupWMClass=overread
END
echo "Overread is installed in $program, and is in the applications menu."
echo "To test this computer and file the result: $link doctor --out self-test.txt"
