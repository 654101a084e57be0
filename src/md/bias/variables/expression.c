#include "md/bias/variables/expression.h"

#include "base/alloc.h"
#include "base/units.h"

#include <ctype.h>
#include <string.h>

enum { DEEPEST = 200, ANY_NUMBER = 0 };

/* The functions below return the index of the operation with their result. After the first failure
 * they read nothing more. */
typedef struct {
    const char *text, *at;
    int coordinates;
    hy_operation *operations;
    int count, depth;
    hy_status status;
    hy_error *err;
} parser;

/* The higher binds more tightly. A sign binds like a product, so -x^2 is -(x^2). */
enum { OF_OR = 1, OF_AND, OF_COMPARISON, OF_SUM, OF_PRODUCT, OF_POWER };

static const struct {
    const char *symbol;
    hy_operation_code code;
    int precedence;
} operators[] = {
    {"||", HY_OP_OR, OF_OR},
    {"&&", HY_OP_AND, OF_AND},
    {"<=", HY_OP_AT_MOST, OF_COMPARISON},
    {">=", HY_OP_AT_LEAST, OF_COMPARISON},
    {"==", HY_OP_EQUAL, OF_COMPARISON},
    {"!=", HY_OP_UNEQUAL, OF_COMPARISON},
    {"<", HY_OP_LESS, OF_COMPARISON},
    {">", HY_OP_GREATER, OF_COMPARISON},
    {"+", HY_OP_ADD, OF_SUM},
    {"-", HY_OP_SUBTRACT, OF_SUM},
    {"*", HY_OP_MULTIPLY, OF_PRODUCT},
    {"/", HY_OP_DIVIDE, OF_PRODUCT},
    {"^", HY_OP_POWER, OF_POWER},
};

typedef struct {
    const char *name;
    hy_operation_code code;
    int arguments;
    double number;
} function;

static const function functions[] = {
    {"sin", HY_OP_SIN, 1, 0},
    {"cos", HY_OP_COS, 1, 0},
    {"tan", HY_OP_TAN, 1, 0},
    {"asin", HY_OP_ASIN, 1, 0},
    {"acos", HY_OP_ACOS, 1, 0},
    {"atan", HY_OP_ATAN, 1, 0},
    {"sinh", HY_OP_SINH, 1, 0},
    {"cosh", HY_OP_COSH, 1, 0},
    {"tanh", HY_OP_TANH, 1, 0},
    {"asinh", HY_OP_ASINH, 1, 0},
    {"acosh", HY_OP_ACOSH, 1, 0},
    {"atanh", HY_OP_ATANH, 1, 0},
    {"log", HY_OP_LOG, 1, 1},
    {"ln", HY_OP_LOG, 1, 1},
    {"log2", HY_OP_LOG, 1, 1.4426950408889634},
    {"log10", HY_OP_LOG, 1, 0.4342944819032518},
    {"exp", HY_OP_EXP, 1, 0},
    {"sqrt", HY_OP_SQRT, 1, 0},
    {"sign", HY_OP_SIGN, 1, 0},
    {"rint", HY_OP_ROUND, 1, 0},
    {"abs", HY_OP_ABS, 1, 0},
    {"atan2", HY_OP_ATAN2, 2, 0},
    {"min", HY_OP_MIN, ANY_NUMBER, 0},
    {"max", HY_OP_MAX, ANY_NUMBER, 0},
    {"sum", HY_OP_ADD, ANY_NUMBER, 0},
    {"avg", HY_OP_ADD, ANY_NUMBER, 0},
};

static int fail(parser *p, const char *problem)
{
    if (p->status == HY_OK)
        p->status = hy_fail(p->err, HY_INVALID, "%s at character %d of '%.200s'", problem,
                            (int)(p->at - p->text) + 1, p->text);
    return 0;
}

static int emit(parser *p, hy_operation operation)
{
    if (p->status != HY_OK)
        return 0;
    p->operations[p->count] = operation;
    return p->count++;
}

static int scale(parser *p, double factor, int operand)
{
    return emit(p, (hy_operation){HY_OP_SCALE, {operand}, factor});
}

static bool is_next(parser *p, const char *symbol)
{
    while (isspace((unsigned char)*p->at))
        p->at++;
    return p->status == HY_OK && strncmp(p->at, symbol, strlen(symbol)) == 0;
}

static bool takes(parser *p, const char *symbol)
{
    if (!is_next(p, symbol))
        return false;
    p->at += strlen(symbol);
    return true;
}

/* NOLINTBEGIN(misc-no-recursion): the depth is limited. */

static int parse_choice(parser *p);

static int parse_call(parser *p, const function *f)
{
    int arguments = 1;

    if (!takes(p, "("))
        return fail(p, "'(' is missing");

    int result = parse_choice(p);

    for (; f->arguments != 1 && takes(p, ","); arguments++)
        result = emit(p, (hy_operation){f->code, {result, parse_choice(p)}, 0});
    if (f->arguments != ANY_NUMBER && (arguments != f->arguments || is_next(p, ",")))
        return fail(p, "a function has the wrong number of arguments");
    if (!takes(p, ")"))
        return fail(p, "')' is missing");
    if (f->arguments == 1)
        return emit(p, (hy_operation){f->code, {result}, f->number});
    return strcmp(f->name, "avg") == 0 ? scale(p, 1.0 / arguments, result) : result;
}

static bool takes_name(parser *p, const char *name)
{
    if (!is_next(p, name))
        return false;

    const char after = p->at[strlen(name)];

    return !isalnum((unsigned char)after) && after != '_' && takes(p, name);
}

static int parse_coordinate(parser *p)
{
    char *end;
    const long number = strtol(p->at + 1, &end, 10);

    if (number > p->coordinates)
        return fail(p, "a coordinate that does not come earlier is named");
    p->at = end;
    return emit(p, (hy_operation){HY_OP_COORDINATE, {(int)number - 1}, 0});
}

static int parse_number(parser *p)
{
    char *end;
    const double number = strtod(p->at, &end);

    if (end == p->at || !isfinite(number))
        return fail(p, "a number cannot be read");
    p->at = end;
    return emit(p, (hy_operation){.code = HY_OP_NUMBER, .number = number});
}

static int parse_term(parser *p)
{
    if (takes(p, "(")) {
        const int result = parse_choice(p);

        return takes(p, ")") ? result : fail(p, "')' is missing");
    }
    for (size_t i = 0; i < HY_COUNT(functions); i++)
        if (takes_name(p, functions[i].name))
            return parse_call(p, &functions[i]);
    if (takes_name(p, "t"))
        return emit(p, (hy_operation){.code = HY_OP_TIME});
    if (takes_name(p, "_pi"))
        return emit(p, (hy_operation){.code = HY_OP_NUMBER, .number = HY_PI});
    if (takes_name(p, "_e"))
        return emit(p, (hy_operation){.code = HY_OP_NUMBER, .number = exp(1)});
    if (p->at[0] == 'x' && p->at[1] >= '1' && p->at[1] <= '9')
        return parse_coordinate(p);
    if (isdigit((unsigned char)*p->at) || *p->at == '.')
        return parse_number(p);
    return fail(p, "a number, a variable or a function is expected");
}

/* Reads on while the operators have at least the precedence `least`. */
static int parse_operators(parser *p, int least)
{
    if (p->depth == DEEPEST)
        return fail(p, "the nesting is too deep");
    p->depth++;

    int result = takes(p, "-")   ? scale(p, -1, parse_operators(p, OF_POWER))
                 : takes(p, "+") ? parse_operators(p, OF_POWER)
                                 : parse_term(p);

    for (;;) {
        size_t i = 0;

        while (i < HY_COUNT(operators) && !is_next(p, operators[i].symbol))
            i++;
        if (i == HY_COUNT(operators) || operators[i].precedence < least)
            break;
        p->at += strlen(operators[i].symbol);

        /* Only powers group from the right. */
        const int right = parse_operators(p, HY_MIN(operators[i].precedence + 1, OF_POWER));

        result = emit(p, (hy_operation){operators[i].code, {result, right}, 0});
    }
    p->depth--;
    return result;
}

static int parse_choice(parser *p)
{
    const int condition = parse_operators(p, OF_OR);

    if (!takes(p, "?"))
        return condition;
    p->depth++;

    const int if_so = parse_choice(p);
    const int if_not = takes(p, ":") ? parse_choice(p) : fail(p, "':' is missing");

    p->depth--;
    return emit(p, (hy_operation){HY_OP_CHOOSE, {if_so, if_not, condition}, 0});
}

/* NOLINTEND(misc-no-recursion) */

hy_status hy_compile_expression(const char *text, int coordinates, hy_operation *operations,
                                int *count, hy_error *err)
{
    parser p = {text, text, coordinates, operations, *count, 0, HY_OK, err};

    parse_choice(&p);
    if (is_next(&p, "") && *p.at)
        fail(&p, "an operator is expected");
    *count = p.count;
    return p.status;
}
