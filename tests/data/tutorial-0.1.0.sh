# The commands of the tutorial of release 0.1.0, which must keep working.
PATH=$PWD/build:$PATH
example=$PWD/subjects/examples/tabulate
mkdir -p out/tutorial && cd out/tutorial
cp -R "$example/src" my-project
rtslab subject new my-project tabulate --inputs "$example/inputs" --each '-H -t sum -f html < {}'
echo "-H -s 2 -f box name,count fig,3 'sour plum',12" >> tabulate/pool.txt
head -n 200 "$example/pool.txt" >> tabulate/pool.txt
rtslab subject mutate tabulate --count 6 --min-revealing 3 --max-revealing 60
rtslab subject check tabulate
cat > experiments.conf <<'END'
[mine]
subjects = tabulate
suites = 100
techniques = safe, safe-fine, function, minimization, random25, random50, random75, retest-all
END
rtslab run
rtslab table out/mine 1
sed -i 's/&lt;/\&#60;/' my-project/*.c
rtslab select tabulate my-project --explain > rerun.txt
