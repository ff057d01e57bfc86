"""The requests of `tickwork serve` and of the HTTP API. A bad one changes nothing."""

from typing import Annotated, Any

import msgspec

from tickwork.core import limits
from tickwork.core.errors import BadInput, LimitExceeded, Source, unknown
from tickwork.core.notation.reader import read_one
from tickwork.world.model.sources import describe_failure
from tickwork.world.world import World


class Request(msgspec.Struct):
    """Its fields are those of the JSON object, after `id` and `op`."""

    def answer(self, world: World) -> Any:
        raise NotImplementedError


class Step(Request):
    ticks: Annotated[int, msgspec.Meta(ge=0, le=limits.REQUEST_TICKS)] = 1
    events: bool | list[int | str] = False

    def answer(self, world: World) -> Any:
        events = world.step(self.ticks, self.events)
        return {"tick": world.tick, "finished": world.finished, "events": events}


class Command(Request):
    text: str

    def answer(self, world: World) -> Any:
        world.command(self.text)
        return {"applies_at": world.tick + 1}


class UseTool(Request):
    name: str
    targets: list[str]

    def answer(self, world: World) -> Any:
        tool = read_one(self.name, "<tool>").lookup("tool", world.simulation.script.tools)
        targets = [read_one(target, "<target>") for target in self.targets]
        commands = list(tool.commands(world.stage, targets))
        for command in commands:
            world.command(command)
        return {"applied": len(commands) // len(tool.effects), "applies_at": world.tick + 1}


class Query(Request):
    text: str

    def answer(self, world: World) -> Any:
        return world.query(self.text)


class Agent(Request):
    agent: int | str

    def answer(self, world: World) -> Any:
        return world.agents[self.agent].describe()


class Agents(Request):
    columns: list[str] | None = None

    def answer(self, world: World) -> Any:
        return {"tick": world.tick, "columns": world.agents.table(self.columns).to_pydict()}


class Why(Request):
    agent: int | str | None = None
    term: str | None = None
    tick: int | None = None
    past: bool | None = None

    def answer(self, world: World) -> Any:
        reason = world.why(self.agent, self.term, self.tick, self.past)
        return {"text": str(reason), "tree": reason.data()}


class Metrics(Request):
    def answer(self, world: World) -> Any:
        return world.metrics()


class Digest(Request):
    def answer(self, world: World) -> Any:
        return world.digest()


class Rewind(Request):
    tick: int

    def answer(self, world: World) -> Any:
        world.rewind(self.tick)
        return {"tick": world.tick}


class Save(Request):
    path: Annotated[str, msgspec.Meta(pattern=r"^[^\x00]+\.tick$")]

    def answer(self, world: World) -> Any:
        world.save(self.path)
        return {"tick": world.tick, "path": self.path}


class Reload(Request):
    """With no model, only the parameters and the seed change."""

    text: str | None = None
    set: dict[str, Any] = {}
    renames: dict[str, str] = {}
    drop: list[str] = []
    seed: int | None = None

    def answer(self, world: World) -> Any:
        changes: Any = {"renames": self.renames, "drop": self.drop, "seed": self.seed}
        return {"tick": world.tick} | world.reload(self.new_model(), self.set, **changes).data()

    def new_model(self) -> Source | str | None:
        return None if self.text is None else Source("<text>", self.text)


class ReloadFile(Reload):
    model: Annotated[str, msgspec.Meta(pattern=r"^[^\x00]+$")] | None = None

    def new_model(self) -> Source | str | None:
        if self.model and self.text is not None:
            raise BadInput("a reload takes a 'model' or a 'text', and not both")
        return self.model or super().new_model()


Ops = dict[str, type[Request]]

OPS: Ops = {
    "step": Step,
    "command": Command,
    "tool": UseTool,
    "query": Query,
    "agent": Agent,
    "agents": Agents,
    "why": Why,
    "metrics": Metrics,
    "digest": Digest,
    "rewind": Rewind,
    "reload": Reload,
}
"""What a caller on a network may ask. None of these touches a file."""

LOCAL_OPS: Ops = {**OPS, "save": Save, "reload": ReloadFile}


def reply(world: World, message: bytes, ops: Ops = OPS) -> dict[str, Any]:
    """Answer one JSON request with its `id`, and a `result` or an `error`. It does not raise."""
    identity = None
    try:
        fields = _decode(message)
        identity, op = fields.pop("id", None), fields.pop("op", None)
        if not isinstance(op, str):
            raise BadInput(f"a request needs an 'op', one of: {', '.join(ops)}")
        if op not in ops:
            raise BadInput(unknown("op", op[:40], ops))
        for name in fields:
            if name not in ops[op].__struct_fields__:
                raise BadInput(unknown(f"field of {op}", name[:40], ops[op].__struct_fields__))
        # Not strict, since the JSON of several game engines writes 3 as 3.0.
        request = msgspec.convert(fields, ops[op], strict=False)
        return {"id": identity, "result": request.answer(world)}
    except msgspec.ValidationError as error:
        return {"id": identity, "error": str(error)}
    except Exception as error:
        return {"id": identity, "error": describe_failure(error)}


def _decode(message: bytes) -> dict[str, Any]:
    if len(message) > limits.REQUEST_BYTES:
        raise LimitExceeded(f"a request may have {limits.REQUEST_BYTES:,} bytes at most")
    try:
        fields = msgspec.json.decode(message.decode("utf-8-sig"), type=dict[str, Any])
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise BadInput(f"a request is one JSON object in UTF-8: {error}") from None
    if isinstance(fields.get("id"), list | dict):
        raise BadInput("an 'id' is a number or a string")
    return fields
