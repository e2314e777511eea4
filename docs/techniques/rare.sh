#!/bin/sh
# Names the tests that take an edge which at most ten tests take, whatever the version.
cd "$1" && exec awk -F, '
    FNR == 1 { file++; next }
    file == 1 { takers[$1]++ }
    file == 2 && takers[$1] <= 10 && !seen[$2]++ { rare[++count] = $2 }
    file == 3 { for (i = 1; i <= count; i++) print $1 "," rare[i] }
    BEGIN { print "version,test" }
' coverage.csv coverage.csv versions.csv
