import os
from typing import ClassVar, Literal, NamedTuple, final

__version__: str

_Bytes = bytes | bytearray | memoryview
_Path = str | os.PathLike[str]

class Finding(NamedTuple):
    severity: Literal["error", "warning", "note"]
    message: str
    kernel: str | None
    address: int | None
    line: int | None
    column: int | None

class Error(ValueError):
    cause: str
    line: int | None
    column: int | None
    findings: tuple[Finding, ...]

class Memory(NamedTuple):
    space: str
    access: str
    bytes: int | None

class Operand(NamedTuple):
    kind: str
    text: str
    reg: int | None
    ureg: int | None
    bank: int | None
    descriptor: int | None
    value: int | float | None
    suffix: str
    negated: bool
    absolute: bool
    inverted: bool
    reuse: bool

class Block(NamedTuple):
    instructions: tuple[Instruction, ...]
    successors: tuple[int, ...]
    loop: int | None
    loop_depth: int
    is_reachable: bool

class Parameter(NamedTuple):
    offset: int
    size: int

@final
class Instruction:
    stall: int | None
    yields: bool | None
    write_barrier: int | None
    read_barrier: int | None
    wait_mask: int | None
    reuse: int | None
    __hash__: ClassVar[None]  # type: ignore[assignment]
    def __eq__(self, other: object, /) -> bool: ...
    @property
    def kernel(self) -> Kernel: ...
    @property
    def index(self) -> int: ...
    @property
    def address(self) -> int: ...
    @property
    def word(self) -> bytes: ...
    @property
    def text(self) -> str: ...
    @property
    def mnemonic(self) -> str | None: ...
    @property
    def form(self) -> str | None: ...
    @property
    def modifiers(self) -> tuple[str, ...]: ...
    @property
    def guard(self) -> Operand | None: ...
    @property
    def operands(self) -> tuple[Operand, ...]: ...
    @property
    def reads(self) -> tuple[str, ...] | None: ...
    @property
    def writes(self) -> tuple[str, ...] | None: ...
    @property
    def category(self) -> str: ...
    @property
    def flow(self) -> Literal["next", "branch", "call", "return", "exit", "trap", "unknown"]: ...
    @property
    def target(self) -> Instruction | None: ...
    @property
    def memory(self) -> Memory | None: ...

@final
class Kernel:
    listing: str
    @property
    def name(self) -> str: ...
    @property
    def demangled(self) -> str: ...
    @property
    def arch(self) -> str: ...
    @property
    def cubin(self) -> str: ...
    @property
    def is_entry(self) -> bool: ...
    @property
    def registers(self) -> int: ...
    @property
    def barriers(self) -> int: ...
    @property
    def shared(self) -> int: ...
    @property
    def stack(self) -> int: ...
    @property
    def parameters(self) -> tuple[Parameter, ...]: ...
    @property
    def instructions(self) -> tuple[Instruction, ...]: ...
    @property
    def blocks(self) -> tuple[Block, ...]: ...
    def insert(
        self, before: Instruction | int, text: str, *, once: bool = False
    ) -> tuple[Instruction, ...]: ...
    def replace(self, instruction: Instruction | int, text: str, /) -> tuple[Instruction, ...]: ...
    def delete(self, instruction: Instruction | int, /) -> None: ...
    def check(self) -> tuple[Finding, ...]: ...

@final
class Binary:
    @property
    def kernels(self) -> tuple[Kernel, ...]: ...
    def kernel(self, pattern: str, /) -> Kernel: ...
    def save(
        self, path: _Path, *, allow_hazards: bool = False, stale_debug_info: bool = False
    ) -> None: ...
    def to_bytes(self, *, allow_hazards: bool = False, stale_debug_info: bool = False) -> bytes: ...

def open(path_or_bytes: _Path | _Bytes, arch: str | None = None) -> Binary: ...
def assemble(
    text: str, arch: str | None = None, *, control: str | None = None, allow_hazards: bool = False
) -> bytes: ...
def assemble_cubin(
    text: str, arch: str | None = None, *, control: str | None = None, allow_hazards: bool = False
) -> bytes: ...
def disassemble(code: _Bytes, arch: str, *, plain: bool = False) -> str: ...
