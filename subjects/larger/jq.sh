#!/bin/sh
# jq with real faults: each version is Debian's package with one of its bug-fix patches reverted.
# Needs dpkg-dev, autoconf, automake, libtool and libonig-dev.
. "$(dirname "$0")/debian.sh"
fetch_source jq
cd "$subject/src"

# A stanza of jq's test files is a filter, an input and the expected outputs; the base's own outputs are the oracle.
cp -R tests/modules ../inputs/
for suite in jq onig base64 optional; do
    awk -v suite=$suite '
        /^[ \t]*$/ { place = 0; next }
        /^[ \t]*#/ { next }
        /^%%FAIL/ { fails = 1; next }
        ++place == 1 {
            name = suite "-" NR
            print > ("../inputs/" name ".jq"); close("../inputs/" name ".jq")
            print "#name " suite ".test:" NR
            if (fails) { print "-L modules -n -f " name ".jq"; place = 2; fails = 0 }
            next
        }
        place == 2 {
            print > ("../inputs/" name ".json"); close("../inputs/" name ".json")
            print "-L modules -c -f " name ".jq < " name ".json"
        }' tests/$suite.test
done > ../pool.txt

# The patches that change jq's C, and that can be taken back alone. Those on the version's name fix no bug.
for patch in $(grep -v -e '^#' -e version debian/patches/series); do
    rm -rf "$work/a" "$work/b"
    cp -R . "$work/b"
    mkdir "$work/a"
    cp -R src "$work/a/"
    patch -d "$work/b" -p1 -R -f -s --no-backup-if-mismatch < "debian/patches/$patch" > "$work/log" 2>&1 || true
    [ -z "$(find "$work/b/src" -name '*.rej')" ] || continue
    (cd "$work" && diff -ru a/src b/src) > "$work/revert" || cp "$work/revert" "../versions/${patch%.patch}.patch"
done

autoreconf -i > "$work/log" 2>&1
./configure --disable-maintainer-mode --disable-docs --disable-shared --disable-dependency-tracking CFLAGS=-O2 > "$work/log"
rm -rf .pc autom4te.cache debian docs sig tests

cat > ../subject.conf <<END
[subject]
description = JSON processor, with real faults: bug fixes of Debian's package jq $version, each reverted
build = make src/builtin.inc src/version.h && make jq
program = jq
oracle = stdout, stderr, status
END
