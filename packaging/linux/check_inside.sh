#!/usr/bin/env bash
# The part of check_archive.sh that runs in the clean root.
set -euo pipefail
cd ~
data=/media/data
sha256sum --check overread-*.sha256
tar -xzf overread-*.tar.gz
./overread-*-*/install.sh
# From here on only the installed copy exists.
rm -r overread-*
PATH=~/.local/bin:$PATH

overread doctor --out self-test.txt --json >doctor.json

Xvfb :7 -screen 0 1366x768x24 -fbdir /tmp -nolisten tcp 2>/dev/null &
export DISPLAY=:7
until xwininfo -root >/dev/null 2>&1; do sleep 0.2; done
SECONDS=0
OVERREAD_TIMINGS=/tmp/timings overread &
window=$!
until grep -qs ready /tmp/timings; do
    kill -0 $window
    ((SECONDS < 120))
    sleep 0.2
done
xwininfo -name Overread | grep IsViewable
sleep 2
cp /tmp/Xvfb_screen0 .
kill $window

overread data add $data/data/dicom-forms --name forms --json >forms.json
mkdir rendered
grep ,same, $data/data/dicom-forms/expected.csv | cut -d, -f1 | xargs -P2 -I{} sh -c \
    'overread data render "$0/$1" --out "rendered/${1##*/}.png" >/dev/null' $data/data/dicom-forms {}
overread model add $data/models/pneumonia-resnet18.pth --name pneumonia \
    --card $data/models/pneumonia-resnet18.toml
overread data add $data/data/cxr-pneumonia --name films --labels $data/data/cxr-pneumonia/labels.csv
overread audit --model pneumonia --data films --split val --report audit.pdf --json >audit.json \
    --context "paediatric emergency department, mobile units, a miss is worse than a false flag"
overread verify audit.pdf --json >verify.json

# The other jobs need libraries and sources that an audit does not.
export OVERREAD_WORKSPACE=~/demo
overread demo --json --assistant none >demo.json
overread policy "$(grep -o '"run": "[^"]*' demo.json | head -1 | cut -d'"' -f4)" --out policy.py
overread model export "Demo consolidation model" --out exported
