# make runs each recipe line through this script, which holds back the lines that are tests and notes them in a log.
# The arguments are =TARGET, =LOGS (the target's prerequisites NAME.log, parted by colons), and then the shell, its
# flags and the line, as make would have run them. docs/runners.md gives the rules.
target=${1#=} logs=${2#=} held=$RTSLAB_HELD
shift 2
for line; do :; done

# One write, so that the notes of a parallel make do not mix.
hold() {
    { printf '%s\0' "$PPID" "$PWD" "$target" "$logs" "$program" "$line" "$@" ''; env -0; printf '\0'; } > "$held/$$"
    cat "$held/$$" >> "$held/log" && rm "$held/$$" && printf '%s\n' "$PWD/$target" > "$held/last-$PPID"
    exit
}

# Sets `program` to a word of the line that names a program of the build, or a script of a testing target.
find_program() {
    program= folder=. previous=
    IFS=" 	;&|()<>\"'=\`
"
    set -f
    for word in $line; do
        case $previous in cd) folder=$word ;; esac
        previous=$word
        case $word in "${held%/*}"/*) file=$word ;; /*) file= ;; *) file=$folder/$word ;; esac
        case ${word##*/} in
        make | gmake | cc | c++ | gcc | g++ | clang | clang++ | ar | ld | *-gcc | *-g++ | gcc-* | clang-[0-9]*)
            program=
            return 1
            ;;
        esac
        if [ -f "$file" ] && [ -x "$file" ] && [ "$file" -nt "$held/start" ]; then
            program=${program:-$word}
        else
            case $target in *test* | *check*)
                case $word in
                ./*'$'* | *.sh | *.py | *.pl | *.t | *.bats) program=${program:-$word} ;;
                ./*) [ ! -f "$file" ] || [ ! -x "$file" ] || program=${program:-$word} ;;
                esac
                ;;
            esac
        fi
    done
    set -- $line
    case ${1-} in echo | printf) case $line in *[\|\;\&]*) ;; *) program= ;; esac ;; esac
    case ${1-} in cp | mv | ln | rm | chmod | install | mkdir | touch | *strip | *objcopy | size | ls) program= ;; esac
    case $line in *'>'*.[ch] | *'>'*.inc) program= ;; esac
}

program=
case $RTSLAB_RUNNER:$target in
*: | *:Makefile) exec "$@" ;;
automake:*.log)
    case $line in *--trs-file*) hold "$@" ;; esac
    exit 0
    ;;
automake:check-TESTS) case $line in *'for tst in $list'*) hold "$@" ;; esac ;;
automake:check-local | make:*.test | make:*.run | make:*.check | make:*.ok | make:*.passed) ;;
automake:*) exec "$@" ;;
*) case ${target##*/} in *.*) exec "$@" ;; esac ;;
esac

if ! find_program; then
    # A line that compiles and then runs is cut in two.
    case $line in *'&& ./'*) building=${line%%&& ./*} ;; *'; ./'*) building=${line%%; ./*} ;; *) exec "$@" ;; esac
    case $building in *'cd '* | *'for '* | *'if '* | *'('*) exec "$@" ;; esac
    "$1" -c "$building" || exit
    line=./${line#"$building"*./}
    find_program || exec "$1" -c "$line"
fi
last=
[ ! -f "$held/last-$PPID" ] || read -r last < "$held/last-$PPID"
[ -z "$program" ] && [ "$last" != "$PWD/$target" ] || hold "$@"
[ -z "${building-}" ] || exec "$1" -c "$line"
exec "$@"
