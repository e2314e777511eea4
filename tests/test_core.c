/* Test sets, buckets, text and INI files, against plain arrays and worked examples. */
#include <math.h>

#include "core/bucket.h"
#include "core/ini.h"
#include "core/random.h"
#include "core/test_set.h"
#include "core/text.h"
#include "tests/support/support.h"

static void sets_agree_with_arrays(G_GNUC_UNUSED void **state)
{
    g_autoptr(gsl_rng) random = rts_random_new(1, NULL);
    for (guint size = 1; size < 200; size++) {
        g_autoptr(RtsTestSet) a = rts_test_set_new(size), b = rts_test_set_new(size);
        rts_test_set_fill(b);
        assert_int_equal(rts_test_set_count(b), size);
        guint common[200], count = 0, last = 0;
        for (guint test = 0; test < size; test++) {
            const guint draw = rts_random_below(random, 4);
            if (draw & 1)
                rts_test_set_add(a, test);
            if (draw & 2)
                rts_test_set_remove(b, test);
            if (draw == 1)
                common[count++] = test;
        }
        assert_int_equal(rts_test_set_count_common(a, b), count);
        assert_int_equal(rts_test_set_nth_common(a, b, count), size);
        rts_test_set_intersect(a, a, b);
        for (guint i = 0; i < count; last = common[i++] + 1) {
            assert_int_equal(rts_test_set_nth_common(a, b, i), common[i]);
            assert_int_equal(rts_test_set_next(a, last), common[i]);
        }
        assert_int_equal(rts_test_set_next(a, last), size);
    }
}

static void a_bucket_holds_its_values(G_GNUC_UNUSED void **state)
{
    g_autoptr(gsl_rng) random = rts_random_new(2, NULL);
    for (guint i = 0; i < 20000; i++) {
        const double scaled = ldexp(gsl_rng_uniform(random) - 0.5, (int)rts_random_below(random, 90) - 20);
        const double value = i % 2 ? scaled : round(scaled);
        double low = 0, high = 0;
        rts_bucket_bounds(rts_bucket_of(value), &low, &high);
        assert_true(low <= value && value <= high);
        assert_true(value == round(value) && value >= -128 && value <= 255 ? low == high
                                                                           : high - low <= fabs(value) / 16);
    }
    double low = 0, high = 0;
    rts_bucket_bounds(rts_bucket_of(NAN), &low, &high);
    assert_true(isnan(low) || isnan(high));
}

static RtsIni *ini_of(const char *text, GError **error)
{
    g_autoptr(RtsScratch) folder = scratch_new();
    write_file(folder, "x.conf", text);
    g_autofree char *path = g_build_filename(folder, "x.conf", NULL);
    return rts_ini_read(path, error);
}

static void ini_files_read_as_people_save_them(G_GNUC_UNUSED void **state)
{
    g_autoptr(RtsIni) ini = ini_of(
        "\xef\xbb\xbf; note\r\n[ one ]\u00a0\r\n\u00a0\r\n  Names\u00a0=\u00a0a\\b,\u2009'c d',, e \rSeed=7\n[two]\n",
        NULL);
    g_auto(GStrv) sections = rts_ini_sections(ini), names = rts_ini_list(ini, "one", "names", NULL);
    assert_true(g_strv_equal((const char *const *)sections, RTS_WORDS("one", "two")));
    assert_true(g_strv_equal((const char *const *)names, RTS_WORDS("a\\b", "'c d'", "e")));
    g_autoptr(GError) error = NULL;
    assert_false(rts_ini_check_keys(ini, "one", RTS_WORDS("names", "seeds"), &error));
    assert_contains(error->message, "x.conf:5: unknown key 'seed'; did you mean 'seeds'?");
}

static void ini_errors_name_the_line(G_GNUC_UNUSED void **state)
{
    static const char *const rows[][2] = {
        {"a = 1\n", "x.conf:1: 'a = 1' stands before any [section]"},
        {"[s]\na = 1\nA = 2\n", "x.conf:3: 'a' is already on line 2"},
        {"[s]\n[t]\n[s]\n", "x.conf:3: '[s]' is already on line 1"},
        {"[s]\n\njust words\n", "x.conf:3: expected"},
        {"[s]\na = caf\xe9\n", "x.conf:2: this line is not UTF-8"},
    };
    for (guint i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(ini_of(rows[i][0], &error));
        assert_contains(error->message, rows[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sets_agree_with_arrays),
        cmocka_unit_test(a_bucket_holds_its_values),
        cmocka_unit_test(ini_files_read_as_people_save_them),
        cmocka_unit_test(ini_errors_name_the_line),
    };
    return cmocka_run_group_tests_name("core", tests, NULL, NULL);
}
