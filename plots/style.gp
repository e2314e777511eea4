# The look of every figure. Line styles 1 to 8 have Okabe and Ito's colours, which people with any colour vision tell
# apart, and each its own dashes and point, for greyscale.
set style line 1 linecolor rgb '#0072b2' linewidth 1.5 dashtype 1 pointtype 7
set style line 2 linecolor rgb '#d55e00' linewidth 1.5 dashtype 2 pointtype 5
set style line 3 linecolor rgb '#009e73' linewidth 1.5 dashtype 4 pointtype 9
set style line 4 linecolor rgb '#000000' linewidth 1.5 dashtype 3 pointtype 13
set style line 5 linecolor rgb '#cc79a7' linewidth 1.5 dashtype 5 pointtype 11
set style line 6 linecolor rgb '#e69f00' linewidth 1.5 dashtype 1 pointtype 6
set style line 7 linecolor rgb '#56b4e9' linewidth 1.5 dashtype 2 pointtype 4
set style line 8 linecolor rgb '#777777' linewidth 1.5 dashtype 4 pointtype 8
set pointsize point
set border linecolor rgb '#555555'
set tics out nomirror scale 0.4 textcolor rgb 'black'
set grid back linetype 1 linecolor rgb '#e4e4e4' linewidth 0.7
unset key
