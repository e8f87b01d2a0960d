"""Small changes to a module's functions, which can be put into the running program."""

import ast
import copy
import inspect
from dataclasses import dataclass
from types import CodeType

_OPPOSITES = {
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
    ast.Lt: [ast.LtE],
    ast.LtE: [ast.Lt],
    ast.Gt: [ast.GtE],
    ast.GtE: [ast.Gt],
}


@dataclass
class Mutant:
    module: object
    path: list
    before: ast.AST
    after: ast.AST
    function: str

    def __str__(self):
        old, new = (ast.unparse(node).partition("\n")[0][:70] for node in (self.before, self.after))
        return f"{self.module.__name__.removeprefix('gitproto.')}.{self.function}: {old} => {new}"

    def plant(self):
        node = tree = ast.parse(inspect.getsource(self.module))
        *way, (field, index) = self.path
        for name, at in way:
            node = getattr(node, name) if at is None else getattr(node, name)[at]
        if index is None:
            setattr(node, field, self.after)
        else:
            getattr(node, field)[index] = self.after
        code, owner = compile(ast.fix_missing_locations(tree), self.module.__file__, "exec"), self.module
        for name in self.function.split("."):
            code = next(each for each in code.co_consts if isinstance(each, CodeType) and each.co_name == name)
            owner = vars(owner)[name]
        inspect.unwrap(getattr(owner, "fget", owner)).__code__ = code


def mutants_of(module, only=None):
    for path, node, names in _nodes(ast.parse(inspect.getsource(module)), [], []):
        if names and (only is None or names[-1] in only):
            yield from (Mutant(module, path, node, after, ".".join(names)) for after in _changes(node))


def _nodes(node, path, names, is_in_function=False):
    """The words of a message change no verdict, and are left alone."""
    is_message = isinstance(node, ast.Call) and ast.unparse(node.func) == "Violation"
    if is_message or isinstance(node, ast.JoinedStr | ast.arguments) or getattr(node, "arg", "") == "strict":
        return
    if is_in_function:
        yield path, node, names
    elif isinstance(node, ast.FunctionDef | ast.ClassDef):
        names = [*names, node.name]
    for field, value in ast.iter_fields(node):
        for index, child in enumerate(value) if isinstance(value, list) else [(None, value)]:
            if isinstance(child, ast.AST) and field not in ("exc", "returns", "annotation", "decorator_list"):
                yield from _nodes(
                    child, [*path, (field, index)], names, is_in_function or type(node) is ast.FunctionDef
                )


def _changes(node):
    def but(**fields):
        changed = copy.deepcopy(node)
        vars(changed).update(fields)
        return changed

    match node:
        case ast.If() | ast.IfExp():
            yield from (but(test=ast.Constant(value)) for value in (True, False))
        case ast.comprehension() if node.ifs:
            yield but(ifs=[])
        case ast.BoolOp():
            for at in range(len(node.values)):
                rest = node.values[:at] + node.values[at + 1 :]
                yield but(values=rest) if rest[1:] else rest[0]
        case ast.Compare():
            for at, operator in enumerate(node.ops):
                yield from (
                    but(ops=[*node.ops[:at], other(), *node.ops[at + 1 :]]) for other in _OPPOSITES[type(operator)]
                )
        case ast.BinOp(op=ast.Add() | ast.Sub()):
            yield node.left
        case ast.Constant(value=bool()):
            yield ast.Constant(not node.value)
        case ast.Expr(value=ast.Yield() | ast.YieldFrom()):
            yield ast.parse("yield from ()").body[0]
        case ast.Expr(value=ast.Call()):
            yield ast.Pass()
