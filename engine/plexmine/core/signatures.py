"""Signatures as `help` and a notebook's tooltips show them."""

import inspect
from collections.abc import Callable
from types import NoneType, UnionType
from typing import Annotated, Any, ForwardRef, Literal, TypeVar, Union, get_args, get_origin

Function = TypeVar("Function", bound=Callable[..., Any])


class _Written(str):
    """An annotation that is shown without quotes."""

    __repr__ = str.__str__


def readable_signature(function: Function) -> Function:
    """Show `k: int` for `k: Annotated[int, Range(...)]`, and classes without their modules."""
    signature = inspect.signature(function)
    parameters = [each.replace(annotation=_annotation(each.annotation)) for each in signature.parameters.values()]
    returned = _annotation(signature.return_annotation)
    function.__signature__ = signature.replace(parameters=parameters, return_annotation=returned)  # type: ignore[attr-defined]
    return function


def _annotation(hint: Any) -> Any:
    return hint if hint is inspect.Parameter.empty else _Written(_written(hint))


def _written(hint: Any) -> str:
    origin, members = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return _written(members[0])
    if origin in (Union, UnionType):
        return " | ".join(dict.fromkeys(map(_written, members)))
    if origin is Literal:
        return f"Literal[{', '.join(map(repr, members))}]"
    if origin:
        return f"{_written(origin)}[{', '.join(map(_written, members))}]"
    if isinstance(hint, ForwardRef):
        return hint.__forward_arg__
    return "None" if hint is NoneType else getattr(hint, "__name__", str(hint))
