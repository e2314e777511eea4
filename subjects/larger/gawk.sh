#!/bin/sh
# gawk as a stand-in for the paper's unpublished program player, with seeded faults. Needs dpkg-dev.
. "$(dirname "$0")/debian.sh"
fetch_source gawk
cd "$subject/src"
cp -R test/. ../inputs/

# The shipped tests that are one call of gawk, never sleep, and need no other locale, library or extension. Each joins
# the group of the rarest feature that its program uses.
features='BEGINFILE ENDFILE ARGC ARGV BINMODE CONVFMT ENVIRON ERRNO FIELDWIDTHS FILENAME FNR FPAT FS FUNCTAB IGNORECASE
    LINT NF NR OFMT OFS ORS PROCINFO RS RSTART RT SUBSEP SYMTAB and asort asorti break close compl continue delete do
    exit exp fflush for func function gensub getline gsub in include index int isarray length log lshift match mktime
    namespace next nextfile or patsplit print printf rand return rshift split sprintf sqrt srand strftime strtonum sub
    substr switch system systime tolower toupper typeof while xor'
awk -v features="$(echo $features)" '
    BEGIN { count = split(features, feature, " ") }
    /^[^ \t#]+:$/ { name = substr($0, 1, length($0) - 1); skip = 0 }
    /GAWKLOCALE|--debug|-M|--bignum/ || /^\t@echo .*:/ { skip = 1 }
    /\$\(AWK\) -f \$@\.awk/ && !skip {
        words = $0
        sub(/.*\$\(AWK\) /, "", words); sub(/ *>_\$@.*/, "", words); gsub(/"\$\(srcdir\)"\//, "", words)
        gsub(/\$@/, name, words); gsub(/  +/, " ", words)
        text = " "
        while ((getline line < ("test/" name ".awk")) > 0) { sub(/(^|[ \t])#.*/, "", line); text = text line " " }
        close("test/" name ".awk")
        if (text ~ /@load|sleep/) next
        names[++tests] = name; lines[tests] = words
        for (f = 1; f <= count; f++)
            if (text ~ "[^A-Za-z0-9_]" feature[f] "[^A-Za-z0-9_]") { uses[tests, f] = 1; users[f]++ }
    }
    END {
        for (t = 1; t <= tests; t++) {
            rarest = 0
            for (f = 1; f <= count; f++)
                if ((t, f) in uses && (rarest == 0 || users[f] < users[rarest])) rarest = f
            printf "#group %s\n#name %s\n%s\n", rarest ? feature[rarest] : "patterns", names[t], lines[t]
        }
    }' test/Maketests > ../pool.txt

find . -type f -exec touch -r configure {} + # or make would run automake
./configure --disable-extensions --disable-mpfr --disable-nls --disable-pma --without-readline \
    --disable-dependency-tracking CFLAGS=-O0 > "$work/log"
rm -rf .pc README_d awklib debian doc extension extras pc po test vms ChangeLog* NEWS*

cat > ../subject.conf <<END
[subject]
description = Stand-in for player, with seeded faults: the awk interpreter of Debian's package gawk $version
build = make -C support && make gawk
program = gawk
oracle = stdout, stderr, status
END

# As many changed functions as player's five versions have, in the paper's Table 2. Like player's, the changes are to
# single features: they lie in functions that at most a tenth of the tests enter.
"$rtslab" subject mutate "$subject" --count 5 --faults 3,2,11,11,42 --only-combined --max-reaching 41
