"""Short LLVM code for what kernels are made of: indexing, arithmetic, loops and calls.

Numba copies each array, range and status to the stack and reads it back. LLVM takes that out again, but
writing it and taking it out are both slow.
"""

# Numba's stubs lack many of its types.
# mypy: disable-error-code=attr-defined

import operator
from typing import Any

from numba.core import cgutils, ir_utils, types
from numba.core.typed_passes import NativeLowering

from golf_env.compiled.indexing import Indexing
from golf_env.compiled.inference import Inference


class _Lower(Indexing):
    def lower_expr(self, result: Any, expression: Any) -> Any:
        if expression.op == "getiter" and self._counts_up(expression.value):
            return self._start_count(self.loadvar(expression.value.name))
        if expression.op == "iternext" and isinstance(
            self.typeof(expression.value.name), types.RangeIteratorType
        ):
            return self._count_on(self.loadvar(expression.value.name))
        return super().lower_expr(result, expression)

    def _counts_up(self, variable: Any) -> bool:
        """Whether it is a `range` without a step."""
        made = ir_utils.guard(ir_utils.get_definition, self.func_ir, variable)
        if getattr(made, "op", None) != "call" or len(made.args) > 2 or made.vararg:
            return False
        return getattr(self.typeof(made.func.name), "typing_key", None) is range

    def _start_count(self, numbers: Any) -> Any:
        start, stop, step = cgutils.unpack_tuple(self.builder, numbers, 3)
        coming = cgutils.alloca_once_value(self.builder, start)
        left = cgutils.alloca_once_value(self.builder, self.builder.sub(stop, start))
        return cgutils.make_anonymous_struct(self.builder, [coming, stop, step, left])

    def _count_on(self, iterator: Any) -> Any:
        builder = self.builder
        coming, _, step, left = cgutils.unpack_tuple(builder, iterator, 4)
        number, count = builder.load(coming), builder.load(left)
        with builder.if_then(goes_on := builder.icmp_signed(">", count, count.type(0))):
            builder.store(builder.sub(count, count.type(1), flags=["nsw"]), left)
            builder.store(builder.add(number, step), coming)
        return cgutils.make_anonymous_struct(builder, [number, goes_on])

    def lower_binop(self, result: Any, expression: Any, operation: Any) -> Any:
        """With the types that inference remembers."""
        if operation is operator.pow:  # Numba makes a product of a constant power
            return super().lower_binop(result, expression, operation)
        signature, typing = self.fndesc.calltypes[expression], Inference(self.context.typing_context)
        function = typing.resolve_value_type(operation)
        generate = self.context.get_function(
            function, typing.resolve_function_type(function, signature.args, {})
        )
        operands = list(map(self._cast_var, (expression.lhs, expression.rhs), signature.args))
        return self.context.cast(
            self.builder, generate(self.builder, operands), signature.return_type, result
        )

    def _lower_call_normal(self, function: Any, expression: Any, signature: Any) -> Any:
        """Kernels catch nothing, so a helper writes its exception straight to where its caller's would go."""
        if not isinstance(function, types.Dispatcher) or isinstance(signature.return_type, types.Optional):
            return super()._lower_call_normal(function, expression, signature)
        context, builder, compiled = self.context, self.builder, function.dispatcher.overloads[signature.args]
        self.library.add_linking_library(compiled.library)
        callee = context.declare_function(builder.module, compiled.fndesc)
        values = self.fold_call_args(function, signature, expression.args, expression.vararg, expression.kws)
        arguments = context.get_arg_packer(signature.args).as_arguments(builder, values)
        returned, exception = cgutils.alloca_once(builder, callee.args[0].type.pointee), self.function.args[1]
        status = builder.call(callee, [returned, exception, *arguments])
        with cgutils.if_unlikely(builder, cgutils.is_true(builder, status)):
            builder.ret(status)
        return context.get_returned_value(builder, signature.return_type, builder.load(returned))

    def alloca(self, name: str, kind: Any) -> Any:
        """This and `storevar` tell a debugger nothing, which Numba's prepare for even if there is none."""
        return cgutils.alloca_once(self.builder, self.context.get_value_type(kind))

    def storevar(self, value: Any, name: str, argidx: Any = None) -> None:
        super().storevar(value, name)


class Lowering(NativeLowering):  # type: ignore[misc]
    lowering_class = _Lower
