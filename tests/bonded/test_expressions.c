/* The expressions of transformation coordinates: values against C's, and derivatives against
 * differences. */
#include "md/bias/variables/expression.h"
#include "testing.h"

#include <stdio.h>

enum { LONGEST = 600 };

typedef struct {
    double value, slope[2];
} outcome;

/* At the time 3 ps. */
static hy_status evaluate(const char *text, const double x[2], outcome *out, hy_error *err)
{
    hy_operation operations[LONGEST];
    hy_result results[LONGEST] = {0};
    int count = 0;

    HY_TRY(hy_compile_expression(text, 2, operations, &count, err));
    assert_in_range(count, 1, strlen(text));
    for (int i = 0; i < count; i++) {
        hy_operation op = operations[i];

        if (op.code == HY_OP_TIME || op.code == HY_OP_COORDINATE)
            op.number = op.code == HY_OP_TIME ? 3 : x[op.operand[0]];
        results[i] = hy_operate(op, results);
    }
    hy_trace_effects(operations, 0, count, results);
    *out = (outcome){.value = results[count - 1].value};
    for (int i = 0; i < count; i++)
        if (operations[i].code == HY_OP_COORDINATE)
            out->slope[operations[i].operand[0]] += results[i].effect;
    return HY_OK;
}

static void test_values_and_derivatives(void **state)
{
    const double a = 0.3, b = 1.7, h = 1e-6;
    const struct {
        const char *text;
        double value;
    } cases[] = {
        {"x1 - x2 - 2*t/4/x2", a - b - 1.5 / b},
        {"-x2^2 + 2^-x1 + x2^x1^2 + (-x1)^3", -b * b + pow(2, -a) + pow(b, a * a) - a * a * a},
        {"+x1 * -x2 * 1.e1 + .5E-1", -10 * a * b + 0.05},
        {"sin(x1) + cos(x2) * tan(x1)", sin(a) + cos(b) * tan(a)},
        {"asin(x1) + 3 * acos(x1) + atan(x2)", asin(a) + 3 * acos(a) + atan(b)},
        {"sinh(x1) + cosh(x2) + tanh(x2)", sinh(a) + cosh(b) + tanh(b)},
        {"asinh(x1) + acosh(x2) + atanh(x1)", asinh(a) + acosh(b) + atanh(a)},
        {"ln(x1) + log(x2) + log2(x1) + log10(x2)", log(a) + log(b) + log2(a) + log10(b)},
        {"exp(x1) * sqrt (x2) * atan2(x1, -x2)", exp(a) * sqrt(b) * atan2(a, -b)},
        {"abs(x1 - x2) + sign(-x1) * x2 + rint(x2) + rint(-0.5)", 2 - a},
        {"min(x2, 4, x1) + max(x1) * max(x1, x2)", a + a * b},
        {"sum(x1, x2, x1) + avg(x1, x2) + _pi * _e", 2.5 * a + 1.5 * b + acos(-1) * exp(1)},
        {"x1 > x2 ? sqrt(x1 - x2) : x1 <= 0.1 ? 0 : x1 * x2", a * b},
        {"x2 * (1 || 0 && 0) + (x1 < x2 == 1) + (t != 3) + (t >= 1 + 2)", b + 2},
    };

    (void)state;
    for (size_t i = 0; i < HY_COUNT(cases); i++) {
        const char *text = cases[i].text;
        outcome here, up, down;

        HY_EXPECT_OK(evaluate(text, (double[]){a, b}, &here, &err));
        HY_EXPECT_NEAR(text, here.value, cases[i].value, 1e-13);
        for (int k = 0; k < 2; k++) {
            HY_EXPECT_OK(evaluate(text, (double[]){a + h * !k, b + h * k}, &up, &err));
            HY_EXPECT_OK(evaluate(text, (double[]){a - h * !k, b - h * k}, &down, &err));
            HY_EXPECT_NEAR(text, here.slope[k], (up.value - down.value) / (2 * h), 1e-7);
        }
    }
}

static void test_mistakes_are_named(void **state)
{
    const char *const cases[][2] = {
        {"", "is expected at character 1"},
        {"x1 + x3", "does not come earlier"},
        {"x0", "a variable"},
        {"2 x1", "an operator is expected at character 3"},
        {"(x1", "')' is missing"},
        {"sin x1", "'(' is missing"},
        {"sin(x1, x2)", "wrong number"},
        {"atan2(x1)", "wrong number"},
        {"x1 ? 2", "':' is missing"},
        {"1e999", "cannot be read"},
        {"x1 = 2", "an operator is expected"},
    };
    char deep[LONGEST] = "";
    outcome out;

    (void)state;
    for (size_t i = 0; i < HY_COUNT(cases); i++)
        HY_EXPECT_ERROR(evaluate(cases[i][0], (double[]){1, 2}, &out, &err), cases[i][1]);
    memset(deep, '(', LONGEST - 1);
    HY_EXPECT_ERROR(evaluate(deep, (double[]){1, 2}, &out, &err), "too deep");
}

static void test_random_text(void **state)
{
    const char *const words[] = {"x1", "x2", "t", "2",    "(",    ")",      "-",  "+", "^", "*",
                                 "?",  ":",  ",", "avg(", "sin(", "atan2(", "<=", " ", ".", "\xff"};
    uint64_t seed = 1;
    int accepted = 0;

    (void)state;
    for (int trial = 0; trial < 20000; trial++) {
        char text[LONGEST] = "";
        outcome out;

        for (int n = 0, used = 0; n <= trial % 9; n++)
            used += snprintf(text + used, sizeof text - used, "%s",
                             words[hy_test_random(&seed) % HY_COUNT(words)]);
        accepted += evaluate(text, (double[]){1, 2}, &out, NULL) == HY_OK;
    }
    assert_true(accepted > 500);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_values_and_derivatives),
                                       cmocka_unit_test(test_mistakes_are_named),
                                       cmocka_unit_test(test_random_text)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
