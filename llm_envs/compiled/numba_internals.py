"""Every private use of Numba. `pyproject.toml` caps Numba's version for the sake of this file.

Numba's own way of compiling has three faults here:

- It optimises each function with all its callees, so a chain of calls repeats that at every layer.
  Here only an entry point, a function called from Python, is optimised and turned to machine code.
- It names symbols by counters of the compiling process, so cached functions from two processes
  can share a name, and one then runs in place of the other. Here an entry point keeps its callees
  to itself, and its own symbol holds the cache's key.
- Its cache misses edits to callees and constants. Here the key covers all that a function reaches.
"""

import gc
import os
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any, Protocol, TypeVar, get_type_hints

import llvmlite
import numba
import numpy as np
import platformdirs
from llvmlite import ir
from llvmlite.binding import Linkage
from numba.core import (
    caching,
    cgutils,
    codegen,
    compiler,
    compiler_lock,
    environment,
    event,
    registry,
    runtime,
    serialize,
)
from numba.core.imputils import impl_ret_untracked
from numba.extending import lower_builtin, type_callable, typeof_impl
from numba.np import arrayobj

from llm_envs.compiled.fingerprint import fingerprint

Function = TypeVar("Function", bound=Callable[..., Any])

_types: Any = numba.types
_config: Any = numba.config
_ENVIRONMENT = "_ZN08NumbaEnv"
# What gives an array that already exists. None stands for an argument, a variable or a constant.
_PASSING_ON = (None, "build_tuple", "cast", "exhaust_iter", "getiter", "iternext", "pair_first")
_VIEW_MAKERS: list[Callable[..., Any]] = [enumerate, zip]


def entry_point(function: Callable[..., Any], inline: bool, release_gil: bool) -> Any:
    options = {"nopython": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    callee_options = options | {"forceinline": inline, "no_cpython_wrapper": True}
    entry = _EntryPoint(function, {}, options | {"nogil": release_gil}, _EntryCompiler)
    entry.callee = _Callee(function, {}, callee_options, _CalleeCompiler)
    entry._cache = _Cache(entry)
    return entry


def on_compiling(tell: Callable[[Callable[..., Any]], None]) -> None:
    """Have `tell` called with each entry point that is not in the cache, before it compiles."""

    class Listener(event.Listener):  # type: ignore[misc]
        def on_start(self, started: Any) -> None:
            if isinstance(dispatcher := started.data["dispatcher"], _EntryPoint):
                tell(dispatcher.py_func)

        def on_end(self, ended: Any) -> None:
            """Nothing is told."""

    event.register("numba:compile", Listener())


class _EntryPoint(registry.CPUDispatcher):  # type: ignore[misc]
    """A compiled function as Python calls it. Other compiled code calls its `callee`."""

    callee: "_Callee"

    def compile(self, args: tuple[Any, ...]) -> Any:
        # The compiler makes many objects and little garbage: collecting only slows it.
        collecting = gc.isenabled()
        gc.disable()
        try:
            return super().compile(args)
        finally:
            if collecting:
                gc.enable()

    @property
    def _numba_type_(self) -> Any:
        return _types.Dispatcher(self.callee)

    def __reduce__(self) -> tuple[Any, ...]:
        inline, release_gil = self.callee.targetoptions["forceinline"], self.targetoptions["nogil"]
        return entry_point, (self.py_func, inline, release_gil)


class _Callee(registry.CPUDispatcher):  # type: ignore[misc]
    """A compiled function as LLVM code, waiting to be linked into the entry points that use it."""

    def get_call_template(self, args: Any, kws: Any) -> Any:
        return super().get_call_template(tuple(map(_widened, args)), kws)

    def compile(self, args: tuple[Any, ...]) -> None:
        with compiler_lock.global_compiler_lock, self._compiling_counter:
            if args not in self.overloads:
                handle = object()
                result = self._compiler.compile(args, None)._replace(entry_point=handle)
                self.targetctx.insert_user_function(handle, result.fndesc, [result.library])
                self.overloads[args] = result


def _widened(argument: Any) -> Any:
    """Numba would compile a callee again for each constant, and each width of integer, passed."""
    plain = _types.unliteral(argument)
    return _types.int64 if plain in (_types.int8, _types.int16, _types.int32) else plain


class _Library(codegen.JITCodeLibrary):  # type: ignore[misc]
    """The LLVM code of one compiled function."""

    def __init__(self, state: Any) -> None:
        super().__init__(state.targetctx.codegen(), state.func_id.func_qualname)
        self._state = state

    def add_ir_module(self, module: Any) -> None:
        # The function comes first, and any wrapper for Python after it.
        state, self._state = self._state, None
        if state and _only_borrows(state):
            _drop_reference_counts(module)
        super().add_ir_module(module)

    def _optimize_functions(self, module: Any) -> None:
        """As Numba's, which also builds a pass manager for each mere declaration."""
        module.data_layout = self._codegen._data_layout
        for function in module.functions:
            if not function.is_declaration:
                passes, builder = self._codegen._function_pass_manager(opt=1)
                passes.run(function, builder)


def _only_borrows(state: Any) -> bool:
    """Whether a function's arrays are all its caller's, or views of them, and it returns none.

    Counting references to those is needless, and makes sampling a batch five times slower.
    """
    typemap, models = state.typemap, state.targetctx.data_model_manager

    def is_counted(kind: Any) -> bool:
        return bool(models[kind].contains_nrt_meminfo())

    def is_borrowed(value: Any) -> bool:
        match getattr(value, "op", None):
            case "getitem":
                return _is_basic_index(typemap[value.index.name])
            case "static_getitem":
                return not value.index_var or _is_basic_index(typemap[value.index_var.name])
            case "call":
                return getattr(typemap[value.func.name], "typing_key", None) in _VIEW_MAKERS
            case "getattr":
                return isinstance(typemap[value.value.name], _types.Record | _types.BaseTuple)
            case operation:
                return operation in _PASSING_ON

    owners = _types.Container | _types.UnicodeType
    return (
        not is_counted(state.return_type)
        and not any(
            isinstance(kind, owners) and not isinstance(kind, _types.BaseTuple)
            for kind in typemap.values()
        )
        and all(
            is_borrowed(assignment.value)
            for block in state.func_ir.blocks.values()
            for assignment in block.find_insts(numba.core.ir.Assign)
            if is_counted(typemap[assignment.target.name])
        )
    )


def _is_basic_index(kind: Any) -> bool:
    parts = kind if isinstance(kind, _types.BaseTuple) else [kind]
    return all(isinstance(part, _types.Integer | _types.SliceType) for part in parts)


def _drop_reference_counts(module: Any) -> None:
    for function in module.functions:
        for block in function.blocks:
            block.instructions[:] = [
                instruction
                for instruction in block.instructions
                if not isinstance(instruction, ir.CallInstr)
                or instruction.callee.name not in ("NRT_incref", "NRT_decref")
            ]


class _CalleeLibrary(_Library):
    def finalize(self) -> None:
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        """For a plain `numba.njit` caller, which expects a function to bring its callees."""
        module = self._final_module.clone()
        for library in _link_callees(self, module):
            module.link_in(library._get_module_for_linking(), preserve=True)
        for function in module.functions:
            if not function.is_declaration and function.linkage == Linkage.external:
                function.linkage = "linkonce_odr"  # Two callees may bring the same one.
        return module


class _EntryLibrary(_Library):
    def finalize(self) -> None:
        self._linking_libraries = _link_callees(self, self._final_module)
        super().finalize()
        for variable in self._final_module.global_variables:
            if found := environment.lookup_environment(variable.name):
                self._codegen.set_env(variable.name, found)

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if not function.is_declaration and not function.name.startswith("_ZN7cpython"):
                function.linkage = "internal"
        for variable in self._final_module.global_variables:
            if variable.name.startswith(_ENVIRONMENT):
                variable.linkage = "linkonce_any"  # Dropped unless it is used.
        super()._optimize_final_module()


def _link_callees(library: Any, module: Any) -> list[Any]:
    """Link all the library's callees into `module`, and give the libraries of Numba's they need.

    Those must be linked last, as LLVM takes only their functions that are in use.
    """
    reached = list(_reached(library, set()))
    for each in reached:
        if isinstance(each, _CalleeLibrary):
            library._reload_init.update(each._reload_init)
            module.link_in(each._final_module, preserve=True)
    return [each for each in reached if not isinstance(each, _CalleeLibrary)]


def _reached(library: Any, seen: set[Any]) -> Iterator[Any]:
    for linked in library._linking_libraries:
        if linked not in seen:
            seen.add(linked)
            yield linked
            if isinstance(linked, _CalleeLibrary):
                yield from _reached(linked, seen)


class _CalleeCompiler(compiler.Compiler):  # type: ignore[misc]
    def _compile_bytecode(self) -> Any:
        state = self.state
        state.flags.no_compile = True
        state.library = _CalleeLibrary(state)
        return super()._compile_bytecode()


class _EntryCompiler(compiler.Compiler):  # type: ignore[misc]
    def _compile_bytecode(self) -> Any:
        state, identity = self.state, self.state.func_id
        identity.func_qualname += f"_{_key(identity.func, state.args, state.flags.release_gil)}"
        identity.unique_id = 0
        state.library = _EntryLibrary(state)
        state.library.enable_object_caching()
        return super()._compile_bytecode()


class _Cache(caching.NullCache):  # type: ignore[misc]
    """A file for each key, with no index, so that processes cannot spoil each other's entries."""

    def __init__(self, entry: _EntryPoint) -> None:
        self._function, self._release_gil = entry.py_func, entry.targetoptions["nogil"]

    @cached_property
    def cache_path(self) -> Path:
        return Path(_config.CACHE_DIR or platformdirs.user_cache_dir("llm-envs"))

    def load_overload(self, args: tuple[Any, ...], context: Any) -> Any:
        try:
            payload = pickle.loads(self._path(args).read_bytes())
        except (OSError, EOFError, pickle.UnpicklingError):
            return None
        runtime.rtsys.initialize(context)
        return compiler.CompileResult._rebuild(context, *payload)

    def save_overload(self, args: tuple[Any, ...], result: Any) -> None:
        if result.library.has_dynamic_globals:
            return  # It holds the address of a large array, which is good for this process alone.
        payload = serialize.dumps(result._replace(type_annotation="")._reduce())
        with suppress(OSError):  # Without a cache, each process compiles for itself.
            self.cache_path.mkdir(parents=True, exist_ok=True)
            with NamedTemporaryFile(dir=self.cache_path, delete=False) as file:
                file.write(payload)
            os.replace(file.name, self._path(args))  # noqa: PTH105

    def _path(self, args: tuple[Any, ...]) -> Path:
        name = self._function.__name__.strip("<>")
        return self.cache_path / f"{name}-{_key(self._function, args, self._release_gil)}.nbc"


@cache
def _key(function: Callable[..., Any], args: tuple[Any, ...], release_gil: bool) -> str:
    return fingerprint((function, tuple(map(_described, args)), release_gil, _toolchain()))


def _described(argument: Any) -> object:
    """A Numba type, with what its name leaves out."""
    if isinstance(argument, _types.Dispatcher):
        return argument.dispatcher
    if isinstance(argument, _types.BaseTuple):
        return getattr(argument, "instance_class", None), *map(_described, argument)
    return str(argument)


@cache
def _toolchain() -> tuple[object, ...]:
    """All else that decides the machine code: versions, settings, the processor and intrinsics."""
    versions = sys.version, numba.__version__, llvmlite.__version__, np.__version__
    settings = _config.BOUNDSCHECK, _config.OPT, _config.LOOP_VECTORIZE, _config.SLP_VECTORIZE
    processor = registry.cpu_target.target_context.codegen().magic_tuple()
    return versions, settings, processor, Path(__file__).read_bytes()


class Intrinsic(Protocol):
    def __call__(self, function: Function, /) -> Function: ...


def intrinsic(typer: Callable[..., Any], generate: Callable[..., Any]) -> Intrinsic:
    """Make a Python function callable from compiled code, as the LLVM code that `generate` writes.

    `typer` takes the Numba types of the arguments, and gives that of the result.
    """

    def register(function: Any) -> Any:
        type_callable(function)(lambda context: typer)
        lower_builtin(function, _types.VarArg(_types.Any))(generate)
        function.is_intrinsic = True
        _VIEW_MAKERS.append(function)
        return function

    return register


def register_record_classes(metaclass: type) -> None:
    """Let compiled code name a class of records, which has a `_dtype`."""
    typeof_impl.register(metaclass)(lambda cls, _: _types.DType(numba.from_dtype(cls._dtype)))


def _address(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    """Of a record or of a contiguous array's first item, as a pointer to bytes."""
    if isinstance(kind, _types.Array):
        value = context.make_array(kind)(context, builder, value).data
    return builder.bitcast(value, cgutils.voidptr_t)


def _size(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if isinstance(kind, _types.Record):
        return cgutils.intp_t(kind.size)
    array = context.make_array(kind)(context, builder, value)
    return builder.mul(array.nitems, array.itemsize)


def _is_memory(kind: Any) -> bool:
    return isinstance(kind, _types.Record) or getattr(kind, "layout", None) == "C"


def _view_as(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    address = _address(context, builder, signature.args[1], values[1])
    return builder.bitcast(address, context.get_value_type(signature.return_type))


def _as_row(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """A record or a contiguous array as an array of one dimension, which borrows its memory."""
    row, memory = signature.return_type, (signature.args[0], values[0])
    array = context.make_array(row)(context, builder)
    address = builder.bitcast(_address(context, builder, *memory), array.data.type)
    item = cgutils.intp_t(context.get_abi_sizeof(context.get_data_type(row.dtype)))
    length = builder.udiv(_size(context, builder, *memory), item)
    arrayobj.populate_array(array, address, [length], [item], item, meminfo=None)
    return impl_ret_untracked(context, builder, row, array._getvalue())


def _size_of(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return cgutils.intp_t(signature.args[0].dtype.size)


def _copy_record(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    both = list(zip(signature.args, values, strict=True))
    target, source = (_address(context, builder, *each) for each in both)
    room, size = (_size(context, builder, *each) for each in both)
    count = builder.select(builder.icmp_signed("<", room, size), room, size)
    cgutils.raw_memcpy(builder, target, source, count, 1)
    return context.get_dummy_value()


def _population_count(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.ctpop(context.cast(builder, values[0], signature.args[0], _types.int64))


def _trailing_zeros(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    bits = context.cast(builder, values[0], signature.args[0], _types.int64)
    return builder.cttz(bits, cgutils.false_bit)


view_as = intrinsic(lambda cls, memory: cls.dtype if _is_memory(memory) else None, _view_as)
as_bytes = intrinsic(lambda record: _types.int8[::1], _as_row)
flat = intrinsic(lambda array: array.copy(ndim=1) if _is_memory(array) else None, _as_row)
size_of = intrinsic(lambda cls: _types.intp, _size_of)
copy_record = intrinsic(
    lambda target, source: _types.none if _is_memory(target) and _is_memory(source) else None,
    _copy_record,
)
population_count = intrinsic(lambda bits: _types.int64, _population_count)
trailing_zeros = intrinsic(lambda bits: _types.int64, _trailing_zeros)


def word_writer(header_of: Callable[[type], int]) -> Intrinsic:
    """The intrinsic `write(words, at, data)`, which stores a named tuple as 64-bit words.

    The first word is `header_of` its class. The fields follow from the fourth, each as annotated.
    """

    def stored_as(data: Any) -> Iterator[Any]:
        annotations = get_type_hints(data.instance_class)
        for (name, annotation), given in zip(annotations.items(), data, strict=True):
            given = _types.unliteral(getattr(given, "dtype", given))
            whole = isinstance(given, _types.Integer | _types.Boolean) and given != _types.uint64
            if annotation is float and (whole or isinstance(given, _types.Float)):
                yield _types.float64
            elif given == _types.boolean or (whole and annotation is not bool):
                yield _types.int64
            else:
                field = f"{data.instance_class.__name__}.{name}"
                raise numba.TypingError(
                    f"{field} is {annotation.__name__}, and cannot hold {given}."
                )

    def typer(words: Any, at: Any, data: Any) -> Any:
        header_of(data.instance_class)
        list(stored_as(data))
        return _types.none

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        (words, _, data), word = signature.args, ir.IntType(64)
        row = builder.gep(context.make_array(words)(context, builder, values[0]).data, [values[1]])
        builder.store(word(header_of(data.instance_class)), row)
        for index, stored in enumerate(stored_as(data)):
            given = getattr(data[index], "dtype", data[index])
            value = context.cast(builder, builder.extract_value(values[2], index), given, stored)
            builder.store(builder.bitcast(value, word), builder.gep(row, [word(3 + index)]))
        return context.get_dummy_value()

    return intrinsic(typer, generate)
