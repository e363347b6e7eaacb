"""Shorter ways from Numba's typed code to LLVM's, for functions that allocate nothing."""

from typing import Any

from numba import types
from numba.core import cgutils, lowering
from numba.np import arrayobj


class LeanLowering(lowering.Lower):
    """Keeps no reference counts, and takes an index that is a variable to be 0 or more."""

    # With debug information, Numba would look for every variable in memory. See `storevar`.
    _disable_sroa_like_opt: Any = False

    def emit_environment_object(self) -> None:
        """Whatever reads the environment declares it, so most functions have none."""

    def alloca(self, name: str, type: Any) -> Any:
        return cgutils.alloca_once(self.builder, self.context.get_value_type(type), name=name)

    def storevar(self, value: Any, name: str, argidx: int | None = None) -> None:
        """There is no old value to release. A variable that is set only once needs no memory."""
        if name in self._singly_assigned_vars:
            self._blk_local_varmap[name] = value
        else:
            self.builder.store(value, self.getvar(name))

    def lower_expr(self, resty: Any, expr: Any) -> Any:
        if expr.op == "getattr" and isinstance(resty, types.NestedArray):
            record = self.typeof(expr.value.name)
            if isinstance(record, types.Record):
                return self._nested_array(resty, expr.value, record.offset(expr.attr))
        return super().lower_expr(resty, expr)

    def _nested_array(self, array: Any, record_var: Any, offset: int) -> Any:
        """An array in a record. Only its address varies, which saves some thirty instructions."""
        model = self.context.data_model_manager[array]
        known = {
            "nitems": array.nitems,
            "itemsize": array.size,
            "shape": list(array.shape),
            "strides": list(array.strides),
        }
        struct = model.get_value_type()
        fields = [kind(known.get(name)) for name, kind in zip(model._fields, struct, strict=True)]
        record, item = self.loadvar(record_var.name), self.context.get_data_type(array.dtype)
        data = cgutils.get_record_member(self.builder, record, offset, item)
        return model.set(self.builder, struct(fields), data, "data")

    def lower_getitem(self, resty: Any, expr: Any, value: Any, index: Any, signature: Any) -> Any:
        if not self._is_element(value, index):
            return super().lower_getitem(resty, expr, value, index, signature)
        array = self.typeof(value.name)
        item = arrayobj.load_item(self.context, self.builder, array, self._address(value, index))
        return self.context.cast(self.builder, item, array.dtype, resty)

    def lower_setitem(self, target_var: Any, index_var: Any, value_var: Any, signature: Any) -> Any:
        if not self._is_element(target_var, index_var):
            return super().lower_setitem(target_var, index_var, value_var, signature)
        array, given = self.typeof(target_var.name), self.typeof(value_var.name)
        item = self.context.cast(self.builder, self.loadvar(value_var.name), given, array.dtype)
        address = self._address(target_var, index_var)
        if isinstance(array.dtype, types.Record):
            # Numba would load and store it field by field, which can take LLVM seconds.
            cgutils.raw_memmove(self.builder, address, item, cgutils.intp_t(1), array.dtype.size)
            return None
        return arrayobj.store_item(self.context, self.builder, array, item, address)

    def _is_element(self, array_var: Any, index_var: Any) -> bool:
        """Whether this is one element of an array, and none that is counted from the end."""
        array, indices = self.typeof(array_var.name), _each(self.typeof(index_var.name))
        return (
            isinstance(array, types.Array)
            and len(indices) == array.ndim
            and all(isinstance(index, types.Integer) for index in indices)
            and all(getattr(index, "literal_value", 0) >= 0 for index in indices)
        )

    def _address(self, array_var: Any, index_var: Any) -> Any:
        context, builder = self.context, self.builder
        array, index = self.typeof(array_var.name), self.typeof(index_var.name)
        value, given = self.loadvar(array_var.name), self.loadvar(index_var.name)
        numbers = cgutils.unpack_tuple(builder, given) if _is_tuple(index) else [given]
        indices = [
            context.cast(builder, number, kind, types.intp)
            for number, kind in zip(numbers, _each(index), strict=True)
        ]
        model = context.data_model_manager[array]
        data, shape, strides = (model.get(builder, value, f) for f in ("data", "shape", "strides"))
        shape, strides = (
            cgutils.unpack_tuple(builder, shape),
            cgutils.unpack_tuple(builder, strides),
        )
        if context.enable_boundscheck:
            for axis, (number, length) in enumerate(zip(indices, shape, strict=True)):
                cgutils.do_boundscheck(context, builder, number, length, axis)
        return cgutils.get_item_pointer2(
            context, builder, data, shape, strides, array.layout, indices
        )


def _is_tuple(index: Any) -> bool:
    return isinstance(index, types.BaseTuple)


def _each(index: Any) -> tuple[Any, ...]:
    return tuple(index.types) if _is_tuple(index) else (index,)
