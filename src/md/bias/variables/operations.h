/* Arithmetic expressions as lists of operations, with their exact derivatives. Each operation reads
 * the results of earlier ones, and the last gives the value. */
#ifndef HY_MD_VARIABLES_OPERATIONS_H
#define HY_MD_VARIABLES_OPERATIONS_H

#include "device/dialect.h"

typedef enum {
    /* Without operands. That of a coordinate has its index in operand[0]. */
    HY_OP_NUMBER,
    HY_OP_TIME,
    HY_OP_COORDINATE,
    /* With one. */
    HY_OP_SCALE, /* By `number`. */
    HY_OP_SIN,
    HY_OP_COS,
    HY_OP_TAN,
    HY_OP_ASIN,
    HY_OP_ACOS,
    HY_OP_ATAN,
    HY_OP_SINH,
    HY_OP_COSH,
    HY_OP_TANH,
    HY_OP_ASINH,
    HY_OP_ACOSH,
    HY_OP_ATANH,
    HY_OP_LOG, /* Times `number`. */
    HY_OP_EXP,
    HY_OP_SQRT,
    HY_OP_SIGN,
    HY_OP_ROUND,
    HY_OP_ABS,
    /* With two. */
    HY_OP_ADD,
    HY_OP_SUBTRACT,
    HY_OP_MULTIPLY,
    HY_OP_DIVIDE,
    HY_OP_POWER,
    HY_OP_ATAN2,
    HY_OP_MIN,
    HY_OP_MAX,
    HY_OP_LESS,
    HY_OP_AT_MOST,
    HY_OP_GREATER,
    HY_OP_AT_LEAST,
    HY_OP_EQUAL,
    HY_OP_UNEQUAL,
    HY_OP_AND,
    HY_OP_OR,
    HY_OP_CHOOSE /* operand[2] ? operand[0] : operand[1] */
} hy_operation_code;

typedef struct {
    int32_t code;
    int32_t operand[3];
    double number;
} hy_operation;

typedef struct {
    double value;
    double slope[2]; /* By the first two operands. */
    double effect;   /* The derivative of the whole expression by this result. */
} hy_result;

HY_INLINE hy_result hy_result_of(double value, double by_first, double by_second)
{
    const hy_result result = {value, {by_first, by_second}, 0};

    return result;
}

HY_INLINE hy_result hy_apply_function(int code, double number, double a)
{
    switch (code) {
    case HY_OP_SIN:
        return hy_result_of(sin(a), cos(a), 0);
    case HY_OP_COS:
        return hy_result_of(cos(a), -sin(a), 0);
    case HY_OP_TAN:
        return hy_result_of(tan(a), 1 / (cos(a) * cos(a)), 0);
    case HY_OP_ASIN:
        return hy_result_of(asin(a), 1 / sqrt(1 - a * a), 0);
    case HY_OP_ACOS:
        return hy_result_of(acos(a), -1 / sqrt(1 - a * a), 0);
    case HY_OP_ATAN:
        return hy_result_of(atan(a), 1 / (1 + a * a), 0);
    case HY_OP_SINH:
        return hy_result_of(sinh(a), cosh(a), 0);
    case HY_OP_COSH:
        return hy_result_of(cosh(a), sinh(a), 0);
    case HY_OP_TANH:
        return hy_result_of(tanh(a), 1 - tanh(a) * tanh(a), 0);
    case HY_OP_ASINH:
        return hy_result_of(asinh(a), 1 / sqrt(a * a + 1), 0);
    case HY_OP_ACOSH:
        return hy_result_of(acosh(a), 1 / sqrt(a * a - 1), 0);
    case HY_OP_ATANH:
        return hy_result_of(atanh(a), 1 / (1 - a * a), 0);
    case HY_OP_LOG:
        return hy_result_of(number * log(a), number / a, 0);
    case HY_OP_EXP:
        return hy_result_of(exp(a), exp(a), 0);
    case HY_OP_SQRT:
        return hy_result_of(sqrt(a), 0.5 / sqrt(a), 0);
    case HY_OP_SIGN:
        return hy_result_of((a > 0) - (a < 0), 0, 0);
    case HY_OP_ROUND:
        return hy_result_of(floor(a + 0.5), 0, 0);
    case HY_OP_ABS:
        return hy_result_of(fabs(a), (a > 0) - (a < 0), 0);
    default:
        return hy_result_of(number * a, number, 0);
    }
}

HY_INLINE hy_result hy_choose_first(bool first, double a, double b)
{
    return hy_result_of(first ? a : b, first, !first);
}

HY_INLINE bool hy_holds(int code, double a, double b)
{
    return code == HY_OP_LESS       ? a < b
           : code == HY_OP_AT_MOST  ? a <= b
           : code == HY_OP_GREATER  ? a > b
           : code == HY_OP_AT_LEAST ? a >= b
           : code == HY_OP_EQUAL    ? a == b
           : code == HY_OP_UNEQUAL  ? a != b
           : code == HY_OP_AND      ? a != 0 && b != 0
                                    : a != 0 || b != 0;
}

HY_INLINE hy_result hy_apply_operator(int code, double a, double b)
{
    switch (code) {
    case HY_OP_ADD:
        return hy_result_of(a + b, 1, 1);
    case HY_OP_SUBTRACT:
        return hy_result_of(a - b, 1, -1);
    case HY_OP_MULTIPLY:
        return hy_result_of(a * b, b, a);
    case HY_OP_DIVIDE:
        return hy_result_of(a / b, 1 / b, -a / (b * b));
    case HY_OP_POWER:
        return hy_result_of(pow(a, b), b == 0 ? 0 : b * pow(a, b - 1),
                            a == 0 ? 0 : pow(a, b) * log(a));
    case HY_OP_ATAN2:
        return hy_result_of(atan2(a, b), b / (a * a + b * b), -a / (a * a + b * b));
    case HY_OP_MIN:
        return hy_choose_first(a <= b, a, b);
    case HY_OP_MAX:
        return hy_choose_first(a >= b, a, b);
    default:
        return hy_result_of(hy_holds(code, a, b), 0, 0);
    }
}

/* The result of an operation with operands, or of a number. */
HY_INLINE hy_result hy_operate(hy_operation op, HY_GLOBAL const hy_result *results)
{
    if (op.code < HY_OP_SCALE)
        return hy_result_of(op.number, 0, 0);

    const double a = results[op.operand[0]].value;
    const double b = results[op.operand[1]].value;

    if (op.code == HY_OP_CHOOSE)
        return hy_choose_first(results[op.operand[2]].value != 0, a, b);
    return op.code < HY_OP_ADD ? hy_apply_function(op.code, op.number, a)
                               : hy_apply_operator(op.code, a, b);
}

/* Sets the effect of each result, by the chain rule. A branch that was not chosen has none, even
 * where it is undefined. */
HY_INLINE void hy_trace_effects(HY_GLOBAL const hy_operation *operations, int first, int end,
                                HY_GLOBAL hy_result *results)
{
    results[end - 1].effect = 1;
    for (int i = end - 1; i >= first; i--) {
        const hy_result result = results[i];

        for (int k = 0; k < 2 && result.effect != 0; k++)
            if (result.slope[k] != 0)
                results[operations[i].operand[k]].effect = result.effect * result.slope[k];
    }
}

#endif
