#!/usr/bin/env bash
# Tries an archive as a hospital would meet it: in a clean Debian without Python, with no network,
# as an ordinary user. Run it as root, with debootstrap and poppler-utils installed.
#
#   check_archive.sh ARCHIVE MODEL_PACK TEST_DATA [WORK]
#
# WORK keeps the clean root for the next time, and gets the screenshot, the PDF and the self-test.
set -euo pipefail
(($# >= 3)) || { sed -n '2,7s/^# \?//p' "$0"; exit 2; }
here=$(dirname "$(readlink -f "$0")")
archive=$(readlink -f "$1") pack=$(readlink -f "$2") data=$(readlink -f "$3")
work=$(readlink -m "${4:-$here/../../build/clean-root}")
root=$work/root home=$work/root/home/reader
# All that docs/installing.md asks for. The second line is only for looking at the window.
packages=libegl1,libgl1,libxcb1,fontconfig-config
packages+=,xvfb,x11-utils

if [[ $(cat "$work/packages" 2>/dev/null) != "$packages" ]]; then
    rm -rf "$root" && mkdir -p "$root"
    debootstrap --variant=minbase --include="$packages" bookworm "$root" ${MIRROR:+"$MIRROR"} >"$work/debootstrap.log"
    chroot "$root" useradd --uid 4321 reader
    echo "$packages" >"$work/packages"
fi
if compgen -G "$root/usr/bin/python*" >/dev/null; then echo "The root has a Python." >&2; exit 1; fi

rm -rf "$home" && mkdir -p "$home" "$root/media/stick" "$root/media/data"
cp "$archive" "$archive.sha256" "$here/check_inside.sh" "$home"
cp -r "$pack" "$home/overread-models"
chown -R 4321 "$home"
export root data
# The mounts and the processes end with these namespaces. The new network has no interface up.
unshare --mount --net --pid --fork bash -euc '
    mount -t proc proc "$root/proc"
    mount -t tmpfs tmpfs "$root/tmp"
    mount --bind -o ro "$data" "$root/media/data"
    env -i HOME=/home/reader LANG=C.UTF-8 PATH=/usr/sbin:/usr/bin \
        chroot --userspec=4321:4321 "$root" bash /home/reader/check_inside.sh'

cp "$home"/{audit.pdf,self-test.txt,*.json,Xvfb_screen0} "$work"
pdfsig "$work/audit.pdf" >"$work/pdfsig.txt" || true # it fails a certificate that it does not know
grep -q "Signature is Valid" "$work/pdfsig.txt"
grep -q "Total document signed" "$work/pdfsig.txt"
"${PYTHON:-$here/../../.venv/bin/python}" "$here/check_answers.py" "$work" "$data" "$home/rendered"
echo "The archive passes. See $work; Xvfb_screen0 is the window, in XWD format."
