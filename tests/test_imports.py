import ast
import graphlib
from pathlib import Path

import tickwork

ROOT = Path(tickwork.__file__).parents[1]


def test_no_module_is_in_a_circle_of_imports_even_within_a_function_or_for_types():
    files = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
        for path in (ROOT / "tickwork").rglob("*.py")
    }

    def imported_by(path):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from (each.name for each in node.names)
            elif isinstance(node, ast.ImportFrom):
                inner = (f"{node.module}.{each.name}" for each in node.names)
                yield from (name if name in files else node.module for name in inner)

    graph = {module: set(imported_by(path)) & files.keys() for module, path in files.items()}
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) == len(files) > 100
