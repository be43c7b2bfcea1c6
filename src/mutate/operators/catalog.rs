//! Every operator and group. Of two mutants that make the same change, the earlier operator's is kept.

use super::Apply::{self, Many, One};
use super::Changes::{self, Argument, Call, FieldWrite, Value, VoidCall, WholeMethod};
use super::Members::{self, Named, Those};
use super::{
    EVERYTHING, Group, Operator, STANDARD, arithmetic, branches, calls, constants, library, methods, returns, variables,
};

const fn operator(
    name: &'static str,
    pitest_class: &'static str,
    (changes, apply): (Changes, Apply),
    explanation: &'static str,
    example: (&'static str, &'static str),
) -> Operator {
    Operator { name, pitest_class, explanation, example, changes, apply }
}

#[rustfmt::skip]
pub static OPERATORS: [Operator; 47] = [
    operator("CONDITIONALS_BOUNDARY", "ConditionalsBoundaryMutator", (Value, One(branches::move_boundary)),
        "Moves the boundary of a comparison", ("a < b", "a <= b")),
    operator("NEGATE_CONDITIONALS", "NegateConditionalsMutator", (Value, One(branches::negate)),
        "Inverts a condition", ("a == b", "a != b")),
    operator("INCREMENTS", "IncrementsMutator", (Value, One(variables::negate_increment)),
        "Reverses the increment of a local", ("i++", "i--")),
    operator("INVERT_NEGS", "InvertNegsMutator", (Value, One(arithmetic::remove_negation)),
        "Removes a minus sign", ("-x", "x")),
    operator("MATH", "MathMutator", (Value, One(arithmetic::opposite)),
        "Replaces an arithmetic, bitwise or shift operator with its opposite", ("a + b", "a - b")),
    operator("VOID_METHOD_CALLS", "VoidMethodCallMutator", (VoidCall, One(calls::remove_void)),
        "Removes a call to a void method, but evaluates its arguments", ("out.flush();", ";")),
    operator("TRUE_RETURNS", "returns.BooleanTrueReturnValsMutator", (Value, One(returns::always_true)),
        "Returns true", ("return ok;", "return true;")),
    operator("FALSE_RETURNS", "returns.BooleanFalseReturnValsMutator", (Value, One(returns::always_false)),
        "Returns false", ("return ok;", "return false;")),
    operator("PRIMITIVE_RETURNS", "returns.PrimitiveReturnsMutator", (Value, One(returns::zero)),
        "Returns 0 for a primitive number", ("return size;", "return 0;")),
    operator("EMPTY_RETURNS", "returns.EmptyObjectReturnValsMutator", (Value, One(returns::empty)),
        "Returns an empty string, Optional, stream or collection, or a boxed 0", ("return name;", "return \"\";")),
    operator("NULL_RETURNS", "returns.NullReturnValsMutator", (Value, One(returns::null)),
        "Returns null for an object that has no empty value", ("return user;", "return null;")),

    operator("REMOVE_CONDITIONALS_EQUAL_IF", "RemoveConditionalMutator_EQUAL_IF", (Value, One(branches::force::<false, false>)),
        "Always takes the first branch after a test of equality or a boolean", ("if (a == b)", "if (true)")),
    operator("REMOVE_CONDITIONALS_EQUAL_ELSE", "RemoveConditionalMutator_EQUAL_ELSE", (Value, One(branches::force::<false, true>)),
        "Always takes the other branch after a test of equality or a boolean", ("if (a == b)", "if (false)")),
    operator("REMOVE_CONDITIONALS_ORDER_IF", "RemoveConditionalMutator_ORDER_IF", (Value, One(branches::force::<true, false>)),
        "Always takes the first branch after a test of order", ("if (a < b)", "if (true)")),
    operator("REMOVE_CONDITIONALS_ORDER_ELSE", "RemoveConditionalMutator_ORDER_ELSE", (Value, One(branches::force::<true, true>)),
        "Always takes the other branch after a test of order", ("if (a < b)", "if (false)")),
    operator("NON_VOID_METHOD_CALLS", "NonVoidMethodCallMutator", (Call, One(calls::remove_non_void)),
        "Replaces a call with 0, false or null", ("list.size()", "0")),
    operator("CONSTRUCTOR_CALLS", "ConstructorCallMutator", (Call, One(calls::remove_constructor)),
        "Replaces a new object with null", ("new User()", "null")),
    operator("INLINE_CONSTS", "InlineConstantMutator", (Value, One(constants::next)),
        "Changes a numeric or boolean constant", ("42", "43")),
    operator("REMOVE_INCREMENTS", "experimental.RemoveIncrementsMutator", (Value, One(variables::remove_increment)),
        "Removes the increment of a local", ("i++;", ";")),
    operator("EXPERIMENTAL_SWITCH", "experimental.SwitchMutator", (Value, One(branches::swap_default)),
        "Sends a switch's default to its first case, and its cases to the default", ("case 1: a(); default: b();", "case 1: b(); default: a();")),
    operator("REMOVE_SWITCH", "experimental.RemoveSwitchMutator", (Value, Many(branches::remove_cases)),
        "Removes one case of a switch", ("case 1: a(); default: b();", "default: b();")),
    operator("EXPERIMENTAL_MEMBER_VARIABLE", "experimental.MemberVariableMutator", (FieldWrite, One(variables::remove_field_write)),
        "Removes an assignment to an instance field", ("this.size = size;", ";")),
    operator("EXPERIMENTAL_ARGUMENT_PROPAGATION", "experimental.ArgumentPropagationMutator", (Call, One(calls::keep_argument)),
        "Replaces a call with its last argument of the same type", ("escape(text)", "text")),
    operator("EXPERIMENTAL_NAKED_RECEIVER", "experimental.NakedReceiverMutator", (Call, One(calls::keep_receiver)),
        "Replaces a call with its receiver of the same type", ("text.trim()", "text")),
    operator("EXPERIMENTAL_BIG_DECIMAL", "experimental.BigDecimalMutator", (Call, One(library::big_decimal)),
        "Replaces BigDecimal arithmetic with its opposite", ("a.add(b)", "a.subtract(b)")),
    operator("EXPERIMENTAL_BIG_INTEGER", "experimental.BigIntegerMutator", (Call, One(library::big_integer)),
        "Replaces BigInteger arithmetic with its opposite", ("a.and(b)", "a.or(b)")),

    operator("RELATIONAL_REPLACEMENT", "", (Value, Many(branches::every_relation)),
        "Replaces a comparison of numbers with each of the other five", ("a < b", "a == b")),
    operator("ARITHMETIC_REPLACEMENT", "", (Value, Many(arithmetic::every_arithmetic)),
        "Replaces an arithmetic operator with each of the other four", ("a + b", "a % b")),
    operator("BITWISE_REPLACEMENT", "", (Value, Many(arithmetic::every_bitwise)),
        "Replaces a bitwise or shift operator with each of the other two", ("a & b", "a ^ b")),
    operator("OPERAND_DELETION", "", (Value, Many(arithmetic::each_operand)),
        "Replaces an operation with each of its operands", ("a + b", "a")),
    operator("CONSTANT_REPLACEMENT", "", (Value, Many(constants::every_neighbour)),
        "Replaces a constant with 0, 1, -1, its negation, one more and one less", ("42", "-42")),
    operator("NEGATION_INSERTION", "", (Value, One(variables::negate_read)),
        "Negates a number that is read from a local, a field or an array", ("x", "-x")),
    operator("INCREMENT_INSERTION", "", (Value, Many(variables::step_read)),
        "Increments or decrements a local, before or after it is read", ("x", "x++")),
    operator("REPEAT_VOID_CALLS", "", (VoidCall, One(calls::repeat_void)),
        "Calls a void method twice", ("pay(bill);", "pay(bill); pay(bill);")),

    operator("TRADITIONAL_MATH", "", (Value, One(arithmetic::traditional)),
        "Replaces an arithmetic, bitwise or shift operator as LittleDarwin does", ("a % b", "a / b")),
    operator("NEGATE_COMPARISONS", "", (Value, One(branches::negate_comparison)),
        "Inverts a comparison", ("a < b", "a >= b")),
    operator("REMOVE_NOT", "", (Value, One(branches::remove_not)),
        "Removes the negation of a boolean", ("!done", "done")),
    operator("AND_OR", "", (Value, One(branches::swap_connective)),
        "Swaps && and ||", ("a && b", "a || b")),

    operator("REMOVE_NULL_CHECKS", "", (Value, One(branches::remove_null_check)),
        "Lets null through a null check", ("x == null", "false")),
    operator("NULLIFY_RETURNS", "", (Value, One(returns::any_null)),
        "Returns null for any object", ("return name;", "return null;")),
    operator("NULLIFY_PARAMETERS", "", (Argument, Many(methods::nullify_parameters)),
        "Sets a parameter to null on entry", ("void f(User u) {", "void f(User u) { u = null;")),

    operator("METHOD_BODY", "", (WholeMethod, Many(methods::replace_body)),
        "Replaces a whole method body with nothing, or with a constant", ("int f() { ... }", "int f() { return 0; }")),

    operator("REMOVE_STAGES", "", (Call, One(library::remove_stage)),
        "Drops filter, distinct, sorted, limit or skip from a stream or an Optional", ("s.filter(p).count()", "s.count()")),
    operator("SWAP_ALL_MATCH", "", (Call, One(library::swap_match)),
        "Swaps anyMatch and allMatch", ("s.anyMatch(p)", "s.allMatch(p)")),
    operator("CHAINED_CALLS", "", (Call, One(calls::remove_link)),
        "Drops a call from a builder's chain", ("b.name(n).build()", "b.build()")),
    operator("SWAP_ARGUMENTS", "", (Call, Many(calls::swap_arguments)),
        "Swaps two arguments of the same type", ("copy(from, to)", "copy(to, from)")),
    operator("STRING_CONSTANTS", "", (Value, One(constants::other_string)),
        "Empties a string constant, or fills an empty one", ("\"total\"", "\"\"")),
];

const fn group(name: &'static str, explanation: &'static str, members: Members) -> Group {
    Group { name, explanation, members }
}

#[rustfmt::skip]
pub static GROUPS: [Group; 13] = [
    group(STANDARD, "What Pitest and Mutabyte use when nothing is configured", Named(&[
        "CONDITIONALS_BOUNDARY", "NEGATE_CONDITIONALS", "INCREMENTS", "INVERT_NEGS", "MATH", "VOID_METHOD_CALLS", "RETURNS",
    ])),
    group("DEFAULTS", "Pitest's group, which forces conditions where standard inverts them", Named(&[
        "CONDITIONALS_BOUNDARY", "INCREMENTS", "INVERT_NEGS", "MATH", "VOID_METHOD_CALLS", "RETURNS",
        "REMOVE_CONDITIONALS_EQUAL_ELSE", "REMOVE_CONDITIONALS_ORDER_ELSE",
    ])),
    group("STRONGER", "Pitest's stronger group", Named(&["DEFAULTS", "REMOVE_CONDITIONALS", "EXPERIMENTAL_SWITCH"])),
    group("RETURNS", "Pitest's five replacements of a result", Named(&[
        "TRUE_RETURNS", "FALSE_RETURNS", "PRIMITIVE_RETURNS", "EMPTY_RETURNS", "NULL_RETURNS",
    ])),
    group("REMOVE_CONDITIONALS", "Pitest's four ways to force a condition",
        Those(|operator| operator.name.starts_with("REMOVE_CONDITIONALS_"))),
    group("ALL", "All of Pitest's operators", Those(|operator| !operator.pitest_class.is_empty())),
    group("branches", "Each condition forced true and forced false", Named(&["REMOVE_CONDITIONALS"])),
    group("classic", "The set that research uses", Named(&[
        "RELATIONAL_REPLACEMENT", "ARITHMETIC_REPLACEMENT", "BITWISE_REPLACEMENT", "OPERAND_DELETION",
        "CONSTANT_REPLACEMENT", "NEGATION_INSERTION", "INCREMENT_INSERTION", "REPEAT_VOID_CALLS",
    ])),
    group("traditional", "LittleDarwin's default set", Named(&[
        "TRADITIONAL_MATH", "INCREMENTS", "INVERT_NEGS", "NEGATE_COMPARISONS", "REMOVE_NOT", "AND_OR",
    ])),
    group("null", "Faults in the handling of null", Named(&[
        "REMOVE_NULL_CHECKS", "CONSTRUCTOR_CALLS", "NULLIFY_RETURNS", "NULLIFY_PARAMETERS",
    ])),
    group("extreme", "Finds methods that are run but never checked", Named(&["METHOD_BODY"])),
    group("modern", "Faults in streams, builders, arguments and strings", Named(&[
        "REMOVE_STAGES", "SWAP_ALL_MATCH", "CHAINED_CALLS", "SWAP_ARGUMENTS", "STRING_CONSTANTS",
    ])),
    group(EVERYTHING, "Every operator", Those(|_| true)),
];
