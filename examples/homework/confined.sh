#!/bin/sh
# Runs tracer.py on one submission with no network, with limits on memory and on what it writes, and with none
# of your files but those that it needs. This is for Linux, and needs bubblewrap.
#
#     raygauge mark class/*.py --tracer './confined.sh {file} {scene} {rays} {hits}'
set -eu
here=$(dirname "$0")
: >"$4"
exec bwrap --unshare-all --die-with-parent --new-session --clearenv --cap-drop ALL \
    --ro-bind /usr /usr --ro-bind-try /lib /lib --ro-bind-try /lib64 /lib64 \
    --ro-bind "$here/tracer.py" /work/tracer.py --ro-bind "$here/vector.py" /work/vector.py \
    --ro-bind "$1" /work/triangle.py --ro-bind "$2" /work/scene.obj --ro-bind "$3" /work/rays.csv \
    --bind "$4" /work/hits.csv --remount-ro / --chdir /work \
    /usr/bin/prlimit --as=500000000 --fsize=10000000 --nproc=64 \
    /usr/bin/python3 -B tracer.py triangle.py scene.obj rays.csv hits.csv
