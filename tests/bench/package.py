"""package.py LIBRARY CUSASS: times the Python package, against nvdisasm on the library's largest
cubin."""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cusass

library, program = sys.argv[1:]


def cpu_seconds(job, runs=3):
    def once():
        start = time.process_time()
        job()
        return time.process_time() - start

    return min(once() for _ in range(runs))


def walk(source, read, arch=None):
    count = 0
    for kernel in cusass.open(source, arch).kernels:
        count += len([read(instruction) for instruction in kernel.instructions])
    return count


def mnemonics(source, arch=None):
    count = 0
    for kernel in cusass.open(source, arch).kernels:
        count += len([instruction.mnemonic for instruction in kernel.instructions])
    return count


def edit_all(cubin):
    binary = cusass.open(cubin)
    for kernel in binary.kernels:
        kernel.insert(0, "NOP")
    binary.to_bytes()


with tempfile.TemporaryDirectory() as folder:
    subprocess.run([program, "extract", "--arch", "sm_90", library, "-o", folder], check=True,
                   stdout=subprocess.DEVNULL)
    cubin = max(Path(folder).glob("*.cubin"), key=lambda path: path.stat().st_size)
    size = mnemonics(cubin)
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(["nvdisasm", "-c", cubin], check=True, stdout=subprocess.DEVNULL)
    nvdisasm = (sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before) / size
    code = b"".join(i.word for kernel in cusass.open(cubin).kernels for i in kernel.instructions)
    text = cusass.disassemble(code, "sm_90")
    jobs = [
        ("a library: .mnemonic", mnemonics(library, "sm_90"), lambda: mnemonics(library, "sm_90")),
        (".mnemonic", size, lambda: mnemonics(cubin)),
        (".memory", size, lambda: walk(cubin, lambda i: i.memory)),
        (".text", size, lambda: walk(cubin, lambda i: i.text)),
        (".reads", size, lambda: walk(cubin, lambda i: i.reads)),
        (".operands", size, lambda: walk(cubin, lambda i: i.operands)),
        (".listing", size, lambda: [kernel.listing for kernel in cusass.open(cubin).kernels]),
        (".check()", size, lambda: [kernel.check() for kernel in cusass.open(cubin).kernels]),
        ("edit each kernel, save", size, lambda: edit_all(cubin)),
        ("disassemble", size, lambda: cusass.disassemble(code, "sm_90")),
        ("assemble", size, lambda: cusass.assemble(text, "sm_90")),
    ]
    print(f"Python on sm_90: ns per instruction, and times nvdisasm ({nvdisasm * 1e9:.0f} ns)")
    for name, count, job in jobs:
        each = cpu_seconds(job) / count
        print(f"  {name:24} {each * 1e9:6.0f} {nvdisasm / each:6.0f}")
