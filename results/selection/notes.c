/* Notes under tables that depend on the results. */
#include "results/selection/tables.h"

const RtsSentence rts_general_intervals = {
    "SELECT count(DISTINCT subject) > 1 AS several FROM version_detail",
    {"In brackets: 95% bootstrap intervals ",
     "{?several}for programs in general, from resampling subjects. They are rough with few subjects, and never "
     "narrower than those from resampling versions.",
     "{!several}from resampling versions. With one subject they say nothing of other programs."}};

const RtsSentence rts_skipped_tests = {
    "SELECT sum(skipped) AS skipped, count(skipped) AS versions FROM version_detail HAVING count(skipped) > 0",
    {"On {versions} mutant{versions:s}, {skipped} run{skipped:s} of a test were left out as unable to reveal them. ",
     "Those mutants are no evidence that a technique is safe."}};

#define NOTES "group_concat(subject, ', ') AS names, rtrim(note, '.') AS text FROM subject_detail WHERE note != ''"

const RtsSentence rts_subject_notes = {"SELECT " NOTES " GROUP BY note ORDER BY min(position)", {"{names}: {text}."}};
